import type { RunEvent } from "../core/context.js";
import { clip, inert, visible } from "../report/text.js";
import { isFancy } from "./print.js";

const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const REDRAW_MS = 100;
/** A run that ends sooner than this prints its report and nothing else. */
const QUIET_MS = 5_000;
/** Where a line cannot be redrawn, a long run still shows that it is alive. */
const PLAIN_LINE_MS = 10_000;
const MAX_QUOTE = 120;
const ERASE_LINE = "\r\u001b[2K";

/** Progress goes to stderr, so that stdout is the report alone. */
export function showProgress(stream: NodeJS.WriteStream = process.stderr) {
  const isAnimated = isFancy(stream);
  const startedAt = Date.now();
  const unprinted: string[] = [];
  const failed = new Set<string>();
  let [doing, frame] = ["starting", 0];

  const elapsed = () => Date.now() - startedAt;
  const stamped = (text: string) => inert(visible(`[${Math.floor(elapsed() / 1000)} s] ${text}`));
  const printFailures = () => {
    for (const line of unprinted.splice(0))
      stream.write(`${isAnimated ? ERASE_LINE : ""}${line}\n`);
  };
  const draw = () => {
    const line = stamped(`${failed.size} found so far; ${doing}`);
    if (!isAnimated) return stream.write(`${line}\n`);
    const spinner = SPINNER.charAt(frame++ % SPINNER.length);
    return stream.write(`${ERASE_LINE}${spinner} ${line.slice(0, (stream.columns || 80) - 3)}`);
  };
  const timers = [
    setTimeout(printFailures, QUIET_MS),
    setInterval(draw, isAnimated ? REDRAW_MS : PLAIN_LINE_MS),
  ];
  for (const timer of timers) timer.unref();

  return {
    update: (event: RunEvent) => {
      if (event.type === "progress") doing = `${event.phase} ${event.detail}`;
      if (event.type !== "failure" || failed.has(event.id)) return;
      const { id, tier, expected, actual } = event;
      failed.add(id);
      const gist = `expected ${clip(expected, MAX_QUOTE)}; got ${clip(actual, MAX_QUOTE)}`;
      unprinted.push(stamped(`found ${id} (${tier}): ${gist}`));
      if (elapsed() >= QUIET_MS) printFailures();
    },
    stop: () => {
      timers.forEach(clearTimeout);
      if (frame > 0) stream.write(ERASE_LINE);
    },
  };
}
