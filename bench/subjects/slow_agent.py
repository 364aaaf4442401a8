"""An echo agent that takes 3 s to start, and 1 s for each step.

    slow_agent.py [--http]        on the serve() of examples/python/agent.py, so it is hardened
    slow_agent.py --sdk [PORT]    on the SDK's own, so the suite has failures to settle
    slow_agent.py --busy          it computes while it starts, as if it loaded a model
"""

import sys
import time
from pathlib import Path

import ecp

START_SECONDS = 3
STEP_SECONDS = 1


@ecp.agent(name="slow")
class Slow:
    @ecp.on_step
    def step(self, text):
        time.sleep(STEP_SECONDS)
        return ecp.Result(public_output=f"You said: {text}")


if "--busy" in sys.argv:
    while time.process_time() < START_SECONDS:
        pass
else:
    time.sleep(START_SECONDS)

if "--sdk" not in sys.argv:
    sys.path.append(str(Path(__file__).parents[2] / "examples" / "python"))
    from agent import serve

    serve("slow", Slow().step)
elif len(sys.argv) > 2:
    ecp.serve_http(Slow(), port=int(sys.argv[2]))
else:
    ecp.serve(Slow())
