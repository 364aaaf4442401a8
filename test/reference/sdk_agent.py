"""An echo agent on the reference SDK. With a port as its argument, it serves HTTP."""

import sys

from ecp import Result, agent, on_reset, on_step, serve, serve_http


@agent(name="sdk-echo")
class Echo:
    @on_step
    def step(self, text):
        return Result(public_output=f"You said: {text}")

    @on_reset
    def reset(self):
        pass


if len(sys.argv) > 1:
    serve_http(Echo(), port=int(sys.argv[1]))
else:
    serve(Echo())
