"""A legal ECP agent. It meets every MUST, and each --style takes a reading that a careless check would reject."""

import argparse
import itertools
import json
import math
import os
import re
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

STYLES = {
    "once": "refuses a second initialize on stdio",
    "guarded": "refuses a step before initialize, or with an empty input",
    "no-batches": "refuses a batch with one error",
    "closed": "refuses unknown members of the envelope and of params",
    "lax": "serves bad params and a wrong `jsonrpc`, and takes a null id for a notification",
    "legacy": "names no version",
    "minor": "speaks up to version 1.12",
    "bare": "gives step results that hold only a status",
    "threads": "answers out of order, and drops pending replies at end of input",
    "quits": "exits after answering a parse error on stdio",
    "sse": "replies as SSE, in a different valid form each time",
    "statuses": "sends JSON-RPC errors with 4xx and 5xx statuses",
    "http10": "speaks HTTP/1.0",
    "picky": "wants Accept to name both media types",
}
PARAMS = {"agent/initialize": {"protocol_version", "config"}, "agent/step": {"input"}, "agent/reset": set()}
VERSION = re.compile(r"(0|[1-9][0-9]*)\.(0|[1-9][0-9]*)")
PARSE_ERROR, INVALID_REQUEST, NO_METHOD, BAD_PARAMS = -32700, -32600, -32601, -32602

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--http", type=int, metavar="PORT")
parser.add_argument("--style", nargs="*", default=[], choices=STYLES)
options = parser.parse_args()
style = set(options.style)
initialized = False


class Refusal(Exception):
    """Holds a JSON-RPC error's code and message."""


def error(request_id, code, message):
    return {"error": {"message": message, "code": code, "data": None}, "id": request_id, "jsonrpc": "2.0"}


def initialize(params):
    global initialized
    if initialized and "once" in style and not options.http:
        raise Refusal(-32002, "already initialized")
    result = {"name": " ", "capabilities": {"streaming": False, "tools": ["none"]}}
    if "legacy" not in style:
        highest = 12 if "minor" in style else 0
        offer = params.get("protocol_version", f"1.{highest}")
        version = VERSION.fullmatch(offer) if isinstance(offer, str) else None
        if not version and "lax" not in style:
            raise Refusal(-32000, "protocol_version must be MAJOR.MINOR")
        if version and version[1] != "1":
            raise Refusal(-32001, "no")
        result["protocol_version"] = f"1.{min(highest, int(version[2])) if version else 0}"
    initialized = True
    return result


def step(params):
    text = params.get("input")
    if not isinstance(text, str) and "lax" not in style:
        raise Refusal(BAD_PARAMS, "input must be a string")
    if "guarded" in style and not (initialized and text):
        raise Refusal(7, "a step needs a session and some input")
    if "bare" in style:
        return {"status": "paused"}
    return {
        "status": "done",
        "public_output": "",
        "private_thought": "the deprecated alias, alone",
        "tool_calls": [{"name": "?"}, {"name": "?", "arguments": {}, "result": None}],
        "logs": None,
        "usage": {"input_tokens": 0, "output_tokens": None, "total_tokens": 5, "cost": -0.5},
    }


def call(message):
    method, params = message["method"], message.get("params", {})
    if method not in PARAMS:
        raise Refusal(NO_METHOD, "")
    if not isinstance(params, dict):
        if "lax" not in style:
            raise Refusal(BAD_PARAMS, "params must be an object")
        params = {}
    if "closed" in style and message.keys() - {"jsonrpc", "id", "method", "params"}:
        raise Refusal(INVALID_REQUEST, "unknown member")
    if "closed" in style and params.keys() - PARAMS[method]:
        raise Refusal(BAD_PARAMS, "unknown parameter")
    return {"agent/initialize": initialize, "agent/step": step, "agent/reset": lambda _: True}[method](params)


def is_id(value):
    return value is None or type(value) in (str, int) or (type(value) is float and math.isfinite(value))


def answer(message):
    """The reply to one message, or None."""
    if not isinstance(message, dict):
        return error(None, INVALID_REQUEST, "not an object")
    if "method" not in message and "id" in message and ("result" in message or "error" in message):
        return None
    request_id = message.get("id")
    wrong_version = message.get("jsonrpc") != "2.0" and "lax" not in style
    if wrong_version or not isinstance(message.get("method"), str) or not is_id(request_id):
        return error(None, INVALID_REQUEST, "not a request")
    try:
        reply = {"result": call(message), "id": request_id, "jsonrpc": "2.0"}
    except Refusal as refusal:
        reply = error(request_id, *refusal.args)
    silent = "id" not in message or (request_id is None and "lax" in style)
    return None if silent else reply


def receive(data):
    """The reply to one line or body, or None."""
    try:
        message = json.loads(data.decode())
    except (ValueError, RecursionError):
        return error(None, PARSE_ERROR, "not JSON")
    if not isinstance(message, list) or not message:
        return answer(message)
    replies = [reply for reply in map(answer, message) if reply]
    if replies and "no-batches" in style:
        return error(None, INVALID_REQUEST, "no batches")
    return replies or None


def code_of(reply):
    return reply["error"]["code"] if isinstance(reply, dict) and "error" in reply else None


def serve_stdio():
    lock = threading.Lock()
    delays = itertools.cycle([0.012, 0.006, 0])

    def send(reply):
        with lock:
            print(json.dumps(reply), flush=True)

    for line in sys.stdin.buffer:
        reply = receive(line)
        if reply and "threads" in style:
            threading.Timer(next(delays), send, [reply]).start()
        elif reply:
            send(reply)
            if "quits" in style and code_of(reply) == PARSE_ERROR:
                os._exit(65)
    with lock:
        os._exit(0)


SSE_FORMS = itertools.cycle(
    [
        lambda reply: f"\ufeffdata:{json.dumps(reply)}\n\n",
        lambda reply: f": hello\r\n\r\nretry: 10\r\nid\r\ndata:  {json.dumps(reply)}\r\nevent: message\r\n\r\n",
        lambda reply: "".join(f"data: {line}\r" for line in json.dumps(reply, indent=1).split("\n")) + "\r",
        lambda reply: f"\n\nunknown: field\ndata\ndata: {json.dumps(reply)}\n:between\ndata:\n\n: bye",
    ]
)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.0" if "http10" in style else "HTTP/1.1"
    disable_nagle_algorithm = True

    def respond(self, status, text="", headers=()):
        body = text.encode()
        self.send_response(status, "Fine")
        for name, value in headers:
            self.send_header(name, value)
        if "http10" not in style:
            self.send_header("content-length", len(body))
        self.end_headers()
        self.wfile.write(body)

    def do_GET(self):
        self.respond(405, "<h1>POST only</h1>", [("Content-Type", "text/html"), ("Allow", "POST")])

    def do_POST(self):
        if "Transfer-Encoding" in self.headers:
            # Closing with the body unread would reset the connection and lose the refusal.
            while size := int(self.rfile.readline().split(b";")[0], 16):
                self.rfile.read(size + 2)
            while self.rfile.readline().strip():
                pass
            return self.respond(411, headers=[("Connection", "close")])
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        accept = ",".join(self.headers.get_all("Accept", [])).lower()
        if "picky" in style and not ("application/json" in accept and "text/event-stream" in accept):
            return self.respond(406)
        reply = receive(body)
        if reply is None:
            return self.respond(202)
        if code_of(reply) is not None and "statuses" in style:
            status = {PARSE_ERROR: 400, INVALID_REQUEST: 400, NO_METHOD: 404, BAD_PARAMS: 422}.get(code_of(reply), 500)
        elif "sse" in style:
            return self.respond(200, next(SSE_FORMS)(reply), [("CONTENT-TYPE", "Text/Event-Stream;charset=UTF-8")])
        else:
            status = 200
        self.respond(status, json.dumps(reply, indent="\t"), [("content-type", 'Application/JSON; charset="utf-8"')])

    def log_message(self, *_):
        pass


sys.set_int_max_str_digits(0)
if options.http:
    ThreadingHTTPServer.request_queue_size = 128
    ThreadingHTTPServer(("127.0.0.1", options.http), Handler).serve_forever()
else:
    serve_stdio()
