"""A hardened dispatcher, for examples/vectors/test_vectors.py."""

import json
import re


class Refusal(Exception):
    pass


def error(request_id, code):
    return {"jsonrpc": "2.0", "id": request_id, "error": {"code": code, "message": "Refused"}}


def not_json(constant):
    raise ValueError(constant)


def call(method, params):
    if method not in ("agent/initialize", "agent/step", "agent/reset"):
        raise Refusal(-32601)
    if not isinstance(params, dict):
        raise Refusal(-32602)
    if method == "agent/reset":
        return True
    if method == "agent/step":
        if not isinstance(params.get("input"), str):
            raise Refusal(-32602)
        return {"status": "done", "public_output": params["input"]}
    if not re.fullmatch(r"1\.[0-9]+", str(params.get("protocol_version", "1.0"))):
        raise Refusal(-32001)
    return {"name": "subject", "protocol_version": "1.0", "capabilities": {}}


def answer(message):
    if not isinstance(message, dict) or type(message.get("id")) not in (str, int, type(None)):
        return error(None, -32600)
    request_id = message.get("id")
    if message.get("jsonrpc") != "2.0" or not isinstance(message.get("method"), str):
        return error(request_id, -32600)
    try:
        reply = {"jsonrpc": "2.0", "id": request_id, "result": call(message["method"], message.get("params", {}))}
    except Refusal as refusal:
        reply = error(request_id, *refusal.args)
    return reply if "id" in message else None


class Agent:
    def dispatch(self, data):
        try:
            message = json.loads(data.decode(), parse_constant=not_json)
        except (ValueError, RecursionError):
            return json.dumps(error(None, -32700))
        is_batch = isinstance(message, list) and message
        reply = [each for each in map(answer, message) if each] if is_batch else answer(message)
        return json.dumps(reply) if reply else None
