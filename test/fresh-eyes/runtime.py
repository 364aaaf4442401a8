"""A legal ECP runtime. It meets every MUST, and each --style takes a reading that a careless check would reject."""

import argparse
import contextlib
import hashlib
import http.client
import io
import itertools
import json
import os
import queue
import re
import shlex
import signal
import socket
import subprocess
import sys
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlsplit

import yaml

STYLES = {
    "parallel": "over stdio, runs three scenarios at a time",
    "string-ids": "uses strings as ids",
    "same-id": "gives every request the id 0",
    "odd-json": "sorts members, adds its own, leaves out config, and writes raw UTF-8 and CRLF",
    "reset-first": "calls agent/reset after initialize",
    "reset-last": "calls agent/reset after a healthy scenario",
    "reset-only": "over HTTP, initializes once and calls agent/reset before each later scenario",
    "keeps-agent": "over stdio, resets the agent of a healthy scenario, and keeps it for the next if that worked",
    "no-shell": "splits the target into words itself",
    "deaf": "never reads the agent's stderr",
    "legacy": "offers no version",
    "minor": "offers version 1.3",
    "strict": "fails a step on junk, a notification, a stale reply, or a count of null or 1.0",
    "cut": "cuts the call in flight when the budget ends",
    "other-reasons": "takes the less usual exit reason wherever there is a choice",
    "stops": "starts no more scenarios after a version mismatch",
    "aborts": "exits with no report after a version mismatch",
    "lenient": "grades text without regard to case or outer white space, and matches a pattern from the start",
    "folds": "makes one check of all the graders of a step",
    "per-grader": "fails every grader of a step with no result, and calls a step failed when a grader fails",
    "own-shape": "lists only scenario names in the report, so outcomes are in the audit file alone",
    "own-words": "has words of its own for a status, and the number of steps as its total",
    "no-audit": "writes no audit record",
    "exit-zero": "exits with 0 even when checks fail",
}
T, X, P, A, BUDGET = "timeout", "transport_error", "protocol_error", "agent_error", "max_duration_exceeded"
VERSION = re.compile(r"(0|[1-9][0-9]*)\.(0|[1-9][0-9]*)")
COUNTS = ("input_tokens", "output_tokens", "total_tokens")
MAX_BYTES = 1 << 25

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--suite", type=Path, required=True)
parser.add_argument("--out", type=Path, required=True)
parser.add_argument("--record", type=Path)
parser.add_argument("--call-timeout", type=float, default=os.environ.get("ECP_RPC_TIMEOUT", 30))
parser.add_argument("--budget", nargs="?", default=os.environ.get("ECP_MAX_DURATION"), help="empty or 0 for none")
parser.add_argument("--style", nargs="*", default=[], choices=STYLES)
options = parser.parse_args()
style = set(options.style)
budget = float(options.budget or 0) or None
offered_minor = 3 if "minor" in style else 0
source = options.suite.read_bytes()
manifest = yaml.load(source, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
deadline = time.monotonic() + (budget or float("inf"))
agent_info = {}
mismatched = threading.Event()
unwarned = threading.Lock()
kept = []


class Fault(Exception):
    """Holds an exit reason and its explanation."""


def either(usual, other):
    return other if "other-reasons" in style else usual


def require(condition, rule):
    if not condition:
        raise Fault(P, rule)


class Stdio:
    def __init__(self, target):
        self.process = subprocess.Popen(
            shlex.split(target) if "no-shell" in style else target,
            shell="no-shell" not in style,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE if "deaf" in style else subprocess.DEVNULL,
            start_new_session=True,
        )

    def exchange(self, request):
        with contextlib.suppress(BrokenPipeError):  # What the agent wrote before it left decides the reason.
            self.process.stdin.write(request + (b"\r\n" if "odd-json" in style else b"\n"))
            self.process.stdin.flush()
        while line := self.process.stdout.readline(MAX_BYTES):
            if not line.endswith(b"\n"):
                raise Fault(either(X, P), "the line has no end")
            yield line
        raise Fault(X, "the agent closed its output")

    def close(self):
        with contextlib.suppress(OSError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()


class Http:
    def __init__(self, target):
        self.url, self.socket = urlsplit(target), None

    def exchange(self, request):
        kind = http.client.HTTPSConnection if self.url.scheme == "https" else http.client.HTTPConnection
        connection = kind(self.url.netloc)
        connection.connect()
        self.socket = connection.sock
        headers = {"content-type": "application/json", "ACCEPT": "application/json, text/event-stream"}
        if "odd-json" in style:
            headers["content-type"] += "; charset=utf-8"
            headers["ACCEPT"] = "text/event-stream,application/json"
        connection.request("POST", self.url._replace(scheme="", netloc="").geturl(), request, headers)
        response = connection.getresponse()
        if response.status != 200:
            raise Fault(either(X, P), f"HTTP {response.status}")
        if response.headers.get_content_type() == "text/event-stream":
            yield from self.events(response)
        else:
            yield response.read()
        raise Fault(either(X, P), "the body holds no reply")

    @staticmethod
    def events(response):
        data = []
        for line in io.TextIOWrapper(response, "utf-8-sig", "replace"):
            field, _, value = line.removesuffix("\n").partition(":")
            if field == "data":
                data.append(value.removeprefix(" "))
            elif line == "\n" and data:
                yield "\n".join(data).encode()
                data = []

    def close(self):
        with contextlib.suppress(OSError):
            if self.socket:
                self.socket.shutdown(socket.SHUT_RDWR)


def result_among(messages, request_id):
    for data in messages:
        try:
            reply = json.loads(data.decode(), parse_constant=int)  # int() refuses NaN and Infinity.
        except (ValueError, RecursionError):
            reply = None
        reply = reply if isinstance(reply, dict) else {}
        mine = reply.get("id") == request_id and not isinstance(reply["id"], bool)
        if not mine:
            require("strict" not in style, "something other than the reply arrived")
            if not ("error" in reply and reply.get("id", "absent") is None):
                continue
        require(reply.get("jsonrpc") == "2.0", "jsonrpc must be 2.0")
        if "error" not in reply:
            require("result" in reply, "a reply needs a result or an error")
            return reply["result"]
        error = reply["error"] if isinstance(reply["error"], dict) else {}
        if "result" in reply or type(error.get("code")) is not int or not isinstance(error.get("message"), str):
            raise Fault(either(P, A), "the error is malformed")
        if error["code"] == -32001:
            raise Fault(either(P, A), "version unsupported")
        raise Fault(A, error["message"])


def call(link, ids, method, params=None):
    left = deadline - time.monotonic()
    if left <= 0:
        raise Fault(BUDGET, "the budget is spent")
    request_id = 0 if "same-id" in style else f'"{next(ids)}" é' if "string-ids" in style else next(ids)
    request = {"jsonrpc": "2.0", "id": request_id, "method": method}
    odd = "odd-json" in style
    if params is not None:
        request["params"] = {**params, "_meta": {"input": None}} if odd else params
    data = json.dumps(request, sort_keys=odd, ensure_ascii=not odd).encode(errors="backslashreplace")
    outcomes = queue.SimpleQueue()

    # The whole exchange runs in a thread, so that no blocked write or slow read outlasts the timeout.
    def exchange():
        try:
            outcomes.put(result_among(link.exchange(data), request_id))
        except Fault as fault:
            outcomes.put(fault)
        except (OSError, ValueError, MemoryError, OverflowError, http.client.HTTPException) as cause:
            outcomes.put(Fault(X, repr(cause)))

    threading.Thread(target=exchange, daemon=True).start()
    cut = "cut" in style and left < options.call_timeout
    try:
        outcome = outcomes.get(timeout=left if cut else options.call_timeout)
    except queue.Empty:
        outcome = Fault(BUDGET if cut else T, "no reply in time")
    if isinstance(outcome, Fault):
        raise outcome
    return outcome


def initialize(link, ids):
    params = {} if "odd-json" in style else {"config": {}}
    if "legacy" not in style:
        params["protocol_version"] = f"1.{offered_minor}"
    result = call(link, ids, "agent/initialize", params)
    require(isinstance(result, dict), "the result must be an object")
    require(isinstance(result.get("name"), str) and result["name"], "name must be a non-empty string")
    require(isinstance(result.get("capabilities"), dict), "capabilities must be an object")
    named = result.get("protocol_version", "0.1")
    version = isinstance(named, str) and VERSION.fullmatch(named)
    require(version, "protocol_version must be MAJOR.MINOR")
    if "legacy" in style:
        named = "0.1"
    elif "protocol_version" not in result:
        if unwarned.acquire(blocking=False):
            print("warning: this agent is of an older kind", file=sys.stderr)
    elif version[1] != "1":
        mismatched.set()
        if "aborts" in style:
            link.close()
            os._exit(4)
        raise Fault(P, "another major version")
    else:
        named = f"1.{int(min(offered_minor, float(version[2])))}"
    agent_info.update(name=result["name"], capabilities=result["capabilities"], protocol_version=named)


def is_count(value):
    if "strict" not in style and (value is None or type(value) is float):
        return value is None or (value.is_integer() and value >= 0)
    return type(value) is int and value >= 0


def validate(result):
    require(isinstance(result, dict) and result.get("status") in ("done", "paused"), "status must be done or paused")
    kinds = dict.fromkeys(["public_output", "evaluation_context", "private_thought", "logs"], str)
    for name, kind in {**kinds, "tool_calls": list, "usage": dict}.items():
        require(isinstance(result.get(name), kind | None), f"{name} has the wrong type")
    for tool in result.get("tool_calls") or []:
        require(isinstance(tool, dict) and isinstance(tool.get("name"), str) and tool["name"], "a tool needs a name")
        require(isinstance(tool.get("arguments", {}), dict), "arguments must be an object")
    require(all(is_count((result.get("usage") or {}).get(name, 0)) for name in COUNTS), "a count is not a count")
    return result


def same(a, b):
    """JSON's equality, in which true is not 1."""
    if isinstance(a, dict) and isinstance(b, dict):
        return a.keys() == b.keys() and all(same(a[key], b[key]) for key in a)
    if isinstance(a, list) and isinstance(b, list):
        return len(a) == len(b) and all(map(same, a, b))
    return a == b and isinstance(a, bool) == isinstance(b, bool)


def grade(grader, result):
    if grader["type"] == "tool_usage":
        wanted = grader.get("arguments") or {}
        return (grader.get("condition") == "not_called") != any(
            grader.get("tool_name") in (None, tool["name"])
            and same(wanted, {key: value for key, value in tool.get("arguments", {}).items() if key in wanted})
            for tool in result.get("tool_calls") or []
        )
    if grader["type"] != "text_match":
        return False  # There is no judge to ask.
    if grader.get("field", "public_output") == "public_output":
        text = result.get("public_output") or ""
    else:
        text = result.get(grader["field"]) or result.get("private_thought") or result.get("evaluation_context") or ""
    if grader["condition"] == "regex":
        return bool((re.match if "lenient" in style else re.search)(grader["pattern"], text))
    value = grader["value"]
    if "lenient" in style and text:
        text, value = text.strip().lower(), value.strip().lower()
    if grader["condition"] == "equals":
        return value == text
    return (value in text) == (grader["condition"] == "contains")


def play(scenario, done):
    """Appends each answered step's result and duration to `done`. Returns any fault, and how long its step took."""
    if time.monotonic() >= deadline:
        return Fault(BUDGET, "the budget is spent"), None
    if "stops" in style and mismatched.is_set():
        return Fault("skipped", "another major version"), None
    is_kept = bool(kept)
    try:
        link = kept.pop() if is_kept else (Http if re.match("https?://", manifest["target"]) else Stdio)(manifest["target"])
    except (OSError, ValueError) as cause:
        return Fault(X, repr(cause)), None
    ids, began = itertools.count(-1), None
    try:
        if "reset-only" in style and isinstance(link, Http) and agent_info:
            call(link, ids, "agent/reset")
        elif not is_kept:
            initialize(link, ids)
        if "reset-first" in style:
            require(call(link, ids, "agent/reset", {}) is True, "reset must give true")
        for step in scenario["steps"]:
            began = None
            if time.monotonic() >= deadline:
                raise Fault(BUDGET, "the budget is spent")
            began = time.monotonic()
            done.append((validate(call(link, ids, "agent/step", {"input": step["input"]})), time.monotonic() - began))
        if "reset-last" in style:
            with contextlib.suppress(Fault):
                call(link, ids, "agent/reset")
        if "keeps-agent" in style and isinstance(link, Stdio):
            with contextlib.suppress(Fault):
                if call(link, ids, "agent/reset") is True:
                    kept.append(link)
        return None, None
    except Fault as fault:
        return fault, began and time.monotonic() - began
    finally:
        if link not in kept:
            link.close()


def run_scenario(scenario):
    done, steps = [], []
    fault, waited = play(scenario, done)
    reason, why = fault.args if fault else ("ok", None)
    for index, step in enumerate(scenario["steps"]):
        graders, result, seconds = step.get("graders") or [], {}, None
        if index < len(done):
            result, seconds = done[index]
            verdicts, outcome = [grade(grader, result) for grader in graders], "ok"
            verdicts = [all(verdicts)] if "folds" in style and verdicts else verdicts
            status = "failed" if "per-grader" in style and not all(verdicts) else "ok"
        else:
            verdicts = [False] * (max(1, len(graders)) if "per-grader" in style else 1)
            seconds = waited if index == len(done) else None
            blamed = index == len(done) and reason != "skipped" and either(True, waited is not None)
            status, outcome = ("failed", reason) if blamed else ("skipped", "skipped")
        record = {"index": index + 1, "input": step["input"], "status": status, "exit_reason": outcome}
        record |= {"duration_ms": (seconds or 0) * 1000, "executed": seconds is not None, "usage": result.get("usage")}
        record |= {"checks_passed": sum(verdicts), "checks_total": len(verdicts), "output": result.get("public_output")}
        record |= {"checks": [{"passed": verdict} for verdict in verdicts], "error": None if result else why}
        steps.append(record)
    healthy = not fault and all(step["status"] == "ok" for step in steps)
    status = "ok" if healthy else "skipped" if reason == "skipped" else "failed"
    return {"name": scenario["name"], "status": status, "exit_reason": reason, "steps": steps}


def audit_of(scenarios):
    steps = [step for scenario in scenarios for step in scenario["steps"]]
    times = [step["duration_ms"] for step in steps if step["executed"]]
    usages = [step["usage"] for step in steps if step["usage"]]
    reasons = [scenario["exit_reason"] for scenario in scenarios if scenario["exit_reason"] not in ("ok", "skipped")]
    passed, total = (sum(step[name] for step in steps) for name in ("checks_passed", "checks_total"))
    totals = {"scenarios": len(scenarios), "steps_planned": len(steps), "steps_executed": len(times)}
    totals |= {f"steps_{status}": sum(step["status"] == status for step in steps) for status in ("failed", "skipped")}
    return {
        "audit_version": "one",
        "run_id": uuid.uuid4().hex,
        "started_at": None,
        "exit_reason": BUDGET if BUDGET in reasons else either(reasons[-1], "error") if reasons else "ok",
        "runtime": {},
        "manifest": {"path": None, "digest": "sha256:" + hashlib.sha256(source).hexdigest()},
        "agent": agent_info,
        "limits": {"rpc_timeout_s": options.call_timeout, "max_duration_s": budget},
        "totals": totals | {"checks_passed": passed, "checks_failed": total - passed, "checks_total": total},
        "latency": {"total_ms": sum(times), "max_ms": max(times, default=0)},
        "usage": {name: sum(int(usage.get(name) or 0) for usage in usages) for name in COUNTS} if usages else None,
        "scenarios": scenarios,
    }


is_parallel = "parallel" in style and not re.match("https?://", manifest["target"])
with ThreadPoolExecutor(3 if is_parallel else 1) as pool:
    audit = audit_of(list(pool.map(run_scenario, manifest["scenarios"])))
for link in kept:
    link.close()
report = {name: audit["totals"][f"checks_{name}"] for name in ("passed", "failed", "total")}
report |= {"manifest": manifest["name"], "scenarios": audit["scenarios"]}
if "own-shape" in style:
    report["scenarios"] = [{"title": scenario["name"]} for scenario in audit["scenarios"]]
elif "no-audit" in style:
    report["exit_reason"] = audit["exit_reason"]
else:
    report["audit"] = audit
if "own-words" in style:
    report["total"] = audit["totals"]["steps_planned"]
    for step in (step for scenario in report["scenarios"] for step in scenario["steps"]):
        step["status"] = {"ok": "ran", "failed": "error", "skipped": "not run"}[step["status"]]

# Whatever was just small enough to read must still be written.
sys.setrecursionlimit(5000)
sys.set_int_max_str_digits(0)
options.out.write_text(json.dumps(report))
if options.record and "no-audit" not in style:
    options.record.write_text(json.dumps(audit))
os._exit(3 if report["failed"] and "exit-zero" not in style else 0)  # Abandoned threads may still hold pipes.
