// What the user asks `call` to do, from its arguments, a pipe or a prompt.
import { createInterface } from "node:readline";

export const PROMPT = "ecp> ";
export const PROMPT_HELP = `Each line is sent as a step, except these:
  /reset       send agent/reset
  /restart     start the agent anew, as after a change to its code
  /raw TEXT    send TEXT as the whole message
  /help        show this list
  /quit        end, as Ctrl-D does
`;

export interface CallRequest {
  kind: "step" | "raw" | "reset" | "restart";
  text: string;
}

/** A request as it would be typed. */
export function lineOf({ kind, text }: CallRequest): string {
  return kind === "step" ? text : `/${kind} ${text}`.trimEnd();
}

export function requestIn(line: string): CallRequest {
  if (line.trim() === "/reset") return { kind: "reset", text: "" };
  if (line.trim() === "/restart") return { kind: "restart", text: "" };
  if (line.startsWith("/raw ")) return { kind: "raw", text: line.slice("/raw ".length) };
  return { kind: "step", text: line };
}

/** Ends with stdin, or when the signal aborts. */
export async function* requestsFromStdin(
  isPrompt: boolean,
  signal: AbortSignal,
): AsyncGenerator<CallRequest> {
  const output = isPrompt ? process.stdout : undefined;
  const lines = createInterface({ input: process.stdin, output, prompt: PROMPT, signal });
  let isAtPrompt = true;
  let isClosed = false;
  lines.on("close", () => (isClosed = true));
  // At a prompt, the terminal leaves Ctrl-C to us.
  lines.on("SIGINT", () => (isAtPrompt ? lines.close() : process.kill(process.pid, "SIGINT")));
  const prompt = () => {
    isAtPrompt = true;
    if (isPrompt && !isClosed) lines.prompt();
  };
  try {
    prompt();
    for await (const read of lines) {
      isAtPrompt = false;
      const line = read.replace(/^\uFEFF/, "");
      if (line.trim() === "/quit") return;
      if (isPrompt && line.trim() === "/help") output?.write(`${PROMPT_HELP}\n`);
      else if (line.trim() !== "") yield requestIn(line);
      prompt();
    }
    output?.write("\n");
  } finally {
    lines.close();
  }
}
