import type { RunEvent } from "../core/context.js";
import type { Report } from "../report/schema.js";
import { visible } from "../report/visible.js";
import { isFancy } from "./print.js";

const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const REDRAW_MS = 100;
/** Where a line cannot be redrawn, a long run still shows that it is alive. */
const PLAIN_LINE_MS = 10_000;
const ERASE_LINE = "\r\u001b[2K";

/** Progress goes to stderr, so that stdout is the report alone. */
export function showProgress(mode: Report["mode"]): { update: (event: RunEvent) => void; stop: () => void } {
  const { stderr } = process;
  const isAnimated = isFancy(stderr);
  const startedAt = Date.now();
  let [doing, failures, frame] = ["starting", 0, 0];

  const draw = () => {
    const seconds = Math.floor((Date.now() - startedAt) / 1000);
    const line = visible(`${seconds} s, ${failures} found, ${doing}`);
    if (isAnimated)
      stderr.write(
        `${ERASE_LINE}${SPINNER.charAt(frame++ % SPINNER.length)} ${line.slice(0, (stderr.columns || 80) - 3)}`,
      );
    else if (stderr.isTTY || mode === "fuzz") stderr.write(`${line}\n`);
  };
  const timer = setInterval(draw, isAnimated ? REDRAW_MS : PLAIN_LINE_MS).unref();

  return {
    update(event) {
      if (event.type === "progress") doing = `${event.phase} ${event.detail}`;
      if (event.type === "failure") failures++;
    },
    stop() {
      clearInterval(timer);
      if (frame > 0) stderr.write(ERASE_LINE);
    },
  };
}
