"""A PydanticAI agent behind the SDK's adapter, on a function in place of a model."""

import json

import desk
from ecp import serve
from ecp.adaptors.pydantic_ai import ECPPydanticAIAdapter
from pydantic_ai import Agent
from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart, ToolReturnPart
from pydantic_ai.models.function import FunctionModel


def reply(messages, info):
    last = messages[-1].parts[-1]
    if isinstance(last, ToolReturnPart):
        return ModelResponse([TextPart(desk.answer(last.content))])
    if arguments := desk.arguments_for(str(last.content)):
        # As JSON text, which is how OpenAI's models give them.
        return ModelResponse([ToolCallPart("lookup_order", json.dumps(arguments))])
    return ModelResponse([TextPart(desk.answer())])


serve(ECPPydanticAIAdapter(Agent(FunctionModel(reply), tools=[desk.lookup_order], instructions=desk.INSTRUCTIONS)))
