"""A LlamaIndex agent behind the SDK's adapter, on a mock model."""

import desk
from ecp import serve
from ecp.adaptors.llama_index import ECPLlamaIndexAdapter
from llama_index.core.agent.workflow import FunctionAgent
from llama_index.core.base.llms.types import ChatMessage, ToolCallBlock
from llama_index.core.llms.mock import MockFunctionCallingLLM


def reply(messages, **kwargs):
    last = messages[-1]
    if last.role == "tool":
        return ChatMessage(role="assistant", content=desk.answer(last.content))
    if arguments := desk.arguments_for(last.content or ""):
        call = ToolCallBlock(tool_call_id="call_1", tool_name="lookup_order", tool_kwargs=arguments)
        return ChatMessage(role="assistant", blocks=[call])
    return ChatMessage(role="assistant", content=desk.answer())


class Model(MockFunctionCallingLLM):
    async def achat(self, messages, **kwargs):
        response = await super().achat(messages, **kwargs)
        # A real model passes on its provider's response. Without one, the adapter does not look for tool calls.
        response.raw = {"model": "mock"}
        return response


model = Model(response_generator=reply, is_chat_model=True)
agent = FunctionAgent(llm=model, tools=[desk.lookup_order], system_prompt=desk.INSTRUCTIONS, streaming=False)
serve(ECPLlamaIndexAdapter(agent))
