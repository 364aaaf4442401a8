"""A CrewAI crew behind the SDK's adapter. CrewAI has no fake model, so a thread serves OpenAI's API on loopback."""

import json
import os
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

os.environ.update(
    CREWAI_DISABLE_TELEMETRY="true",
    CREWAI_DISABLE_TRACKING="true",
    CREWAI_DISABLE_VERSION_CHECK="true",
    CREWAI_TRACING_ENABLED="false",
    OTEL_SDK_DISABLED="true",
    # CrewAI keeps a database, which would otherwise go in the home folder.
    CREWAI_STORAGE_DIR=os.path.join(sys.prefix, "crewai-storage"),
    no_proxy="127.0.0.1",
)

import desk
from crewai import LLM, Agent, Crew, Task
from crewai.tools import tool
from ecp import serve
from ecp.adaptors.crewai import ECPCrewAIAdapter


def reply(messages):
    results = [message["content"] for message in messages if message["role"] == "tool"]
    if results:
        return {"content": desk.answer(results[-1])}
    if arguments := desk.arguments_for(messages[-1]["content"]):
        function = {"name": "lookup_order", "arguments": json.dumps(arguments)}
        return {"content": None, "tool_calls": [{"id": "call_1", "type": "function", "function": function}]}
    return {"content": desk.answer()}


class ChatCompletions(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        message = {"role": "assistant", **reply(request["messages"])}
        choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if "tool_calls" in message else "stop"}
        usage = {"prompt_tokens": 40, "completion_tokens": 10, "total_tokens": 50}
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"id": "1", "model": request["model"], "choices": [choice], "usage": usage}).encode())

    def log_message(self, *args):
        pass


server = ThreadingHTTPServer(("127.0.0.1", 0), ChatCompletions)
threading.Thread(target=server.serve_forever, daemon=True).start()

model = LLM(model="openai/gpt-4o-mini", base_url=f"http://127.0.0.1:{server.server_port}/v1", api_key="unused")
clerk = Agent(role="Clerk", goal=desk.INSTRUCTIONS, backstory="You are brief.", llm=model, tools=[tool(desk.lookup_order)])
task = Task(description="Question: {input}", expected_output="One sentence.", agent=clerk)
serve(ECPCrewAIAdapter(Crew(agents=[clerk], tasks=[task])))
