"""An agent on the reference SDK as most are: it remembers, and takes its input for text.

With a port as its argument, it serves HTTP.
"""

import sys

from ecp import Result, agent, on_reset, on_step, serve, serve_http


@agent(name="sdk-chat")
class Chat:
    def __init__(self):
        self.history = []

    @on_step
    def step(self, text):
        self.history.append(text.strip())
        return Result(public_output=f"Turn {len(self.history)}. You said: {text}")

    @on_reset
    def reset(self):
        self.history = []


if len(sys.argv) > 1:
    serve_http(Chat(), port=int(sys.argv[1]))
else:
    serve(Chat())
