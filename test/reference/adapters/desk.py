"""What the four agents share: one tool, and the script that stands in for a model."""

import re

INSTRUCTIONS = "You answer questions about orders."


def lookup_order(order_id: str) -> str:
    """Look up where an order is."""
    return f"Order {order_id} was delivered."


def arguments_for(text: str):
    """The arguments of the tool call that the text asks for, or None."""
    order = re.search(r"\b[A-Z]\d{3}\b", text)
    return {"order_id": order[0]} if order else None


def answer(tool_result=None) -> str:
    return f"I looked it up. {tool_result}" if tool_result else "Which order do you mean?"
