"""A LangChain agent behind the SDK's adapter, on a fake chat model."""

import os

os.environ["LANGSMITH_TRACING"] = os.environ["LANGCHAIN_TRACING_V2"] = "false"

import desk
from ecp import serve
from ecp.adaptors.langchain import ECPLangChainAdapter
from langchain.agents import create_agent
from langchain_core.language_models.fake_chat_models import FakeChatModel
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, ChatResult

USAGE = {"input_tokens": 40, "output_tokens": 10, "total_tokens": 50}


def reply(last):
    if isinstance(last, ToolMessage):
        # A model that reasons, or cites its sources, answers with a list of blocks.
        blocks = [{"type": "reasoning", "reasoning": "It is known."}, {"type": "text", "text": desk.answer(last.text)}]
        return AIMessage(blocks, usage_metadata=USAGE)
    if arguments := desk.arguments_for(last.text):
        call = {"id": "call_1", "name": "lookup_order", "args": arguments}
        return AIMessage("", tool_calls=[call], usage_metadata=USAGE)
    return AIMessage(desk.answer(), usage_metadata=USAGE)


class Model(FakeChatModel):
    def bind_tools(self, tools, **kwargs):
        return self

    def _generate(self, messages, **kwargs):
        return ChatResult(generations=[ChatGeneration(message=reply(messages[-1]))])


agent = create_agent(Model(), tools=[desk.lookup_order], system_prompt=desk.INSTRUCTIONS)
serve(ECPLangChainAdapter(agent, input_mapper=lambda text: {"messages": [{"role": "user", "content": text}]}))
