"""Runs requests.json over stdio, at every tier. Of a result, it checks only the required members.

It needs a class of yours, Agent, whose `dispatch` takes bytes and returns the reply's text or None.
"""

import base64
import decimal
import itertools
import json
import re
import unittest

from agent import Agent

VERSION = re.compile(r"(0|[1-9][0-9]*)\.(0|[1-9][0-9]*)")


def parse_integer(digits):
    number = int(digits)
    return number if abs(number) < 2**53 else decimal.Decimal(digits)


def parse(text):
    """Keeps every digit, tells 1 from 1.0, and raises on NaN."""
    return json.loads(
        text, parse_int=parse_integer, parse_float=decimal.Decimal, parse_constant=int
    )


def is_legal_result(method, result):
    if method == "agent/initialize":
        has_name = isinstance(result["name"], str) and result["name"] != ""
        return has_name and isinstance(result["capabilities"], dict)
    if method == "agent/step":
        return result["status"] in ("done", "paused")
    return result is True


def has_allowed_version(version, result):
    if "protocol_version" not in result:
        return not version["required"]
    parts = VERSION.fullmatch(result["protocol_version"])
    if not parts:
        return False
    for name, part in zip(("major", "minor"), parts.groups()):
        least, most = version.get(name, (0, float("inf")))
        if not least <= int(part) <= most:
            return False
    return True


def matches_result(allowed, result):
    if "method" in allowed and not is_legal_result(allowed["method"], result):
        return False
    return "version" not in allowed or has_allowed_version(allowed["version"], result)


def matches_error(allowed, error):
    code = error["code"]
    if type(code) is not int or not isinstance(error["message"], str):
        return False
    return code in allowed.get("codes", [code]) and code not in allowed.get("except_codes", [])


def matches_batch(items, replies):
    if not isinstance(replies, list) or len(replies) != len(items):
        return False
    return any(all(map(is_allowed, items, order)) for order in itertools.permutations(replies))


def matches(allowed, reply):
    kind = allowed["reply"]
    if kind == "none":
        return reply is None
    if kind == "array":
        return matches_batch(allowed["items"], reply)
    if not isinstance(reply, dict) or reply["jsonrpc"] != "2.0":
        return False
    if reply.keys() & {"result", "error"} != {kind}:
        return False
    wanted_id = parse(allowed["id"]) if "id" in allowed else reply["id"]
    if type(reply["id"]) is not type(wanted_id) or reply["id"] != wanted_id:
        return False
    if kind == "result":
        return matches_result(allowed, reply["result"])
    return matches_error(allowed, reply["error"])


def is_allowed(all_allowed, reply):
    return any(matches(allowed, reply) for allowed in all_allowed)


def bytes_of(part):
    if "text" in part:
        return part["text"].encode() * part.get("times", 1)
    return base64.b64decode(part["base64"])


class Vectors(unittest.TestCase):
    def test_requests(self):
        with open("vectors/requests.json") as file:
            vectors = json.load(file)["vectors"]
        for vector in vectors:
            if vector["transport"] != "stdio":
                continue
            with self.subTest(vector["name"]):
                agent = Agent()
                for message in vector["before"]:
                    agent.dispatch(message.encode())
                text = agent.dispatch(b"".join(map(bytes_of, vector["bytes"])))
                reply = None if text is None else parse(text)
                allowed = vector["allowed"]
                self.assertTrue(is_allowed(allowed, reply), f"{text} is not in {allowed}")
