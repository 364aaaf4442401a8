"""An agent on ecp-sdk that gets the grade hardened. Its `serve` replaces the SDK's two.

Copy this file and put your agent in place of Echo, or import `serve` from your copy.

    python agent.py                      serve stdin and stdout
    python agent.py --http [--port N]    serve 127.0.0.1, on any free port by default
"""

from __future__ import annotations

import argparse
import asyncio
import inspect
import json
import os
import re
import sys
import threading
import traceback
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Callable, NoReturn

from ecp import Result

VERSION = re.compile(r"(0|[1-9][0-9]*)\.(0|[1-9][0-9]*)")
LOOPBACK_ORIGIN = re.compile(r"https?://(localhost|127\.0\.0\.1|\[::1\])(:\d+)?", re.IGNORECASE)


class RpcError(Exception):
    def __init__(self, code: int, message: str) -> None:
        super().__init__(message)
        self.code = code


@dataclass
class Number:
    """A number as it was written. A float would round an id, which must come back the same."""

    text: str


@dataclass
class Agent:
    """ECP's three methods."""

    name: str
    step: Callable[[str], Any]
    reset: Callable[[], Any] | None
    capabilities: dict[str, Any]
    lock: threading.Lock = field(default_factory=threading.Lock)
    loop: asyncio.AbstractEventLoop = field(default_factory=asyncio.new_event_loop)

    def call(self, method: str, params: Any) -> Any:
        methods = {
            "agent/initialize": self.on_initialize,
            "agent/step": self.on_step,
            "agent/reset": self.on_reset,
        }
        if method not in methods:
            raise RpcError(-32601, "Method not found")
        if not isinstance(params, dict):
            raise RpcError(-32602, "params must be an object")
        with self.lock:
            return methods[method](params)

    def on_initialize(self, params: dict[str, Any]) -> Any:
        offer = params.get("protocol_version", "1.0")
        if not isinstance(offer, str) or not VERSION.fullmatch(offer):
            raise RpcError(-32602, 'protocol_version must be a string such as "1.0"')
        if not offer.startswith("1."):
            raise RpcError(-32001, "This agent speaks ECP 1.x only")
        if not isinstance(params.get("config", {}), dict):
            raise RpcError(-32602, "config must be an object")
        # Over HTTP, each scenario meets the same process, and starts with this call.
        self.on_reset({})
        return {"name": self.name, "protocol_version": "1.0", "capabilities": self.capabilities}

    def on_step(self, params: dict[str, Any]) -> Any:
        if not isinstance(params.get("input"), str):
            raise RpcError(-32602, "input must be a string")
        result = self.awaited(self.step(params["input"]))
        if not isinstance(result, Result):
            result = Result(public_output=str(result))
        return {name: value for name, value in vars(result).items() if value is not None}

    def on_reset(self, params: dict[str, Any]) -> Any:
        if self.reset:
            self.awaited(self.reset())
        return True

    def awaited(self, value: Any) -> Any:
        return self.loop.run_until_complete(value) if inspect.isawaitable(value) else value


def answer(agent: Agent, data: bytes) -> str | None:
    """The JSON-RPC reply to a line or an HTTP body, or None if none is due."""
    try:
        message = json.loads(
            data.decode(), parse_int=Number, parse_float=Number, parse_constant=refuse_constant
        )
    except (ValueError, RecursionError):
        return error_reply(None, -32700, "Parse error")
    if not isinstance(message, list) or not message:
        return answer_one(agent, message)
    replies = list(filter(None, (answer_one(agent, each) for each in message)))
    return f"[{','.join(replies)}]" if replies else None


def refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not JSON")


def answer_one(agent: Agent, message: Any) -> str | None:
    if not isinstance(message, dict):
        return error_reply(None, -32600, "Invalid request")
    request_id = message.get("id")
    if request_id is not None and not isinstance(request_id, (str, Number)):
        return error_reply(None, -32600, "Invalid request")
    method = message.get("method")
    params = message.get("params", {})
    if message.get("jsonrpc") != "2.0":
        return error_reply(request_id, -32600, 'jsonrpc must be "2.0"')
    if "method" not in message and ("result" in message or "error" in message):
        return None
    if not isinstance(method, str) or not isinstance(params, (dict, list)):
        return error_reply(request_id, -32600, "Invalid request")
    try:
        reply = write_reply(request_id, "result", agent.call(method, params))
    except RpcError as error:
        reply = error_reply(request_id, error.code, str(error))
    except Exception as error:
        traceback.print_exc()
        reply = error_reply(request_id, -32000, f"{type(error).__name__}: {error}")
    return reply if "id" in message else None


def error_reply(request_id: Any, code: int, message: str) -> str:
    return write_reply(request_id, "error", {"code": code, "message": message})


def write_reply(request_id: Any, member: str, value: Any) -> str:
    id_text = request_id.text if isinstance(request_id, Number) else json.dumps(request_id)
    return f'{{"jsonrpc":"2.0","id":{id_text},"{member}":{json.dumps(value, allow_nan=False)}}}'


def serve_stdio(agent: Agent) -> None:
    # Replies keep the real stdout. What the agent and its libraries print goes to stderr.
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    for line in sys.stdin.buffer:
        reply = answer(agent, line) if line.strip(b" \t\r\n") else None
        if reply is not None:
            print(reply, file=replies, flush=True)


def serve_http(agent: Agent, port: int) -> None:
    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def serve_request(self) -> None:
            body = self.read_body()
            # Any web page can post to a local port. Browsers name the page; runtimes do not.
            origin = self.headers["Origin"]
            if origin is not None and not LOOPBACK_ORIGIN.fullmatch(origin):
                self.respond(403)
            elif self.path.partition("?")[0] != "/ecp":
                self.respond(404)
            elif self.command != "POST":
                self.respond(405)
            else:
                reply = answer(agent, body)
                self.respond(200 if reply else 202, reply or "")

        do_POST = do_GET = do_HEAD = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = serve_request

        def read_body(self) -> bytes:
            if self.headers.get("Transfer-Encoding", "").lower() != "chunked":
                return self.rfile.read(int(self.headers.get("Content-Length", 0)))
            chunks = []
            while size := int(self.rfile.readline().partition(b";")[0], 16):
                chunks.append(self.rfile.read(size))
                self.rfile.readline()
            while self.rfile.readline().strip():
                pass  # A trailer.
            return b"".join(chunks)

        def respond(self, status: int, body: str = "") -> None:
            self.send_response(status)
            self.send_header("Allow", "POST")
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body.encode())

    class Server(ThreadingHTTPServer):
        request_queue_size = 128

    with Server(("127.0.0.1", port), Handler) as server:
        print(f"http://127.0.0.1:{server.server_port}/ecp", flush=True)
        server.serve_forever()


def serve(
    name: str,
    step: Callable[[str], Any],
    reset: Callable[[], Any] | None = None,
    capabilities: dict[str, Any] | None = None,
) -> None:
    """`step` returns a Result or a text. It and `reset` may be async."""
    parser = argparse.ArgumentParser(allow_abbrev=False)
    parser.add_argument("--http", action="store_true")
    parser.add_argument("--port", type=int, default=0)
    # Other arguments are the agent's own.
    arguments, _ = parser.parse_known_args()
    declared = dict(capabilities or {})
    if reset:
        declared.setdefault("reset", {})
    agent = Agent(name, step, reset, declared)
    if arguments.http:
        serve_http(agent, arguments.port)
    else:
        serve_stdio(agent)


class Echo:
    def __init__(self) -> None:
        self.turn = 0

    def step(self, text: str) -> Result:
        self.turn += 1
        return Result(public_output=f"You said: {text}", evaluation_context=f"Turn {self.turn}.")

    def reset(self) -> None:
        self.turn = 0


if __name__ == "__main__":
    echo = Echo()
    serve("example-python-agent", echo.step, echo.reset, {"evaluation_context": {}})
