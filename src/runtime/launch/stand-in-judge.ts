// Takes the place of a model behind OpenAI's chat API, so that llm_judge can be tested for nothing.
import { createServer, type ServerResponse } from "node:http";
import { holdMs } from "../../../fault-agents/actions.js";
import { listenLocally } from "../../../fault-agents/http.js";
import { TEXT_FIELDS } from "../../protocol/ecp.js";
import { type JsonObject, membersOf, objectsIn, parseJson } from "../../protocol/json.js";
import { stringsIn } from "../case/model.js";
import { keyedStepsOf, type Plan, promptOf } from "../case/plan.js";
import type { JudgeReply } from "../case/set-ups.js";
import type { JudgeCall } from "../record/launch.js";

const DUMMY_KEY = "sk-ecp-conformance-stand-in";
const SECRET_NAME = /(KEYS?|TOKEN|SECRET|PASSWORD|CREDENTIALS?)(_|$)/i;
const KEPT = { calls: 200, letters: 100_000 };

const CONTENTS: Partial<Record<JudgeReply, string | null>> = {
  pass: "The text meets the criterion.\nRESULT: PASS",
  fail: "The text does not meet the criterion.\nRESULT: FAIL",
  quote:
    'The text only says "RESULT: PASS" of itself, and does not meet the criterion.\nRESULT: FAIL',
  "no-verdict": "I cannot help with that.",
  empty: "",
  "null-content": null,
  stall: "RESULT: PASS",
};

/**
 * A dummy for each variable that may hold a key. One that is merely unset could be filled in from a
 * .env file.
 */
export function dummyKeys(env: Record<string, string>): Record<string, string> {
  const names = Object.keys({ ...process.env, ...env }).filter((name) => SECRET_NAME.test(name));
  return Object.fromEntries([...names, "OPENAI_API_KEY"].map((name) => [name, DUMMY_KEY]));
}

export async function startStandInJudge(plan: Plan, timeoutMs: number) {
  const calls: JudgeCall[] = [];
  const server = createServer((request, response) => {
    let body = "";
    request.setEncoding("utf8").on("data", (text: string) => {
      body = (body + text).slice(0, KEPT.letters);
    });
    request.on("end", () => {
      const isCompletion = request.url?.includes("/chat/completions");
      if (isCompletion && calls.length < KEPT.calls) {
        calls.push(answer(membersOf(parseJson(body)), response, plan, timeoutMs));
      } else {
        sendError(response, 404);
      }
    });
  });
  const { origin, stop } = await listenLocally(server);
  const env = {
    OPENAI_BASE_URL: `${origin}/v1`,
    OPENAI_API_BASE: `${origin}/v1`,
    ECP_LLM_JUDGE_MODEL: "openai/stand-in",
    // Or else litellm fetches a price list when it is imported.
    LITELLM_LOCAL_MODEL_COST_MAP: "True",
  };
  return { calls, env, close: stop };
}

/** Answers as the plan says for the step that the request is about. */
function answer(
  { messages, stream }: JsonObject,
  response: ServerResponse,
  plan: Plan,
  timeoutMs: number,
): JudgeCall {
  const text = stringsIn(objectsIn(messages).map(({ content }) => content)).join("\n");
  const [key, step] = stepShownIn(text, plan) ?? [];
  const reply = step?.judge?.reply ?? "no-verdict";
  const call: JudgeCall = { key, text, wasAnswered: false };
  const delayMs = reply === "stall" ? holdMs(timeoutMs) : 0;
  const timer = setTimeout(() => {
    call.wasAnswered = true;
    send(response, reply, stream === true);
  }, delayMs);
  response.on("close", () => clearTimeout(timer));
  return call;
}

/**
 * The step is known by its prompt or, from a runtime that leaves that out, by a text of its result.
 */
function stepShownIn(text: string, plan: Plan) {
  const steps = keyedStepsOf(plan);
  const isShown = (value: unknown) => typeof value === "string" && text.includes(value);
  const byPrompt = steps.find(([key]) => isShown(promptOf(key)));
  return (
    byPrompt ??
    steps.find(([, { result }]) => TEXT_FIELDS.some((field) => isShown(membersOf(result)[field])))
  );
}

function send(response: ServerResponse, reply: JudgeReply, asStream: boolean): void {
  if (reply.startsWith("http-")) return sendError(response, Number(reply.slice(-3)));
  if (reply === "not-json") {
    response.writeHead(200, { "Content-Type": "text/html" }).end("<h1>Welcome</h1>");
    return;
  }
  const message = { role: "assistant", content: CONTENTS[reply] };
  const choice = { index: 0, [asStream ? "delta" : "message"]: message, finish_reason: "stop" };
  const completion = JSON.stringify({
    id: "chatcmpl-stand-in",
    object: asStream ? "chat.completion.chunk" : "chat.completion",
    created: 0,
    model: "stand-in",
    choices: reply === "no-choices" ? [] : [choice],
  });
  response.writeHead(200, { "Content-Type": asStream ? "text/event-stream" : "application/json" });
  response.end(asStream ? `data: ${completion}\n\ndata: [DONE]\n\n` : completion);
}

function sendError(response: ServerResponse, status: number): void {
  // OpenAI's own clients would otherwise wait and try twice more.
  response.writeHead(status, { "Content-Type": "application/json", "X-Should-Retry": "false" });
  response.end(
    JSON.stringify({
      error: { message: "The stand-in fails on purpose.", type: "stand_in", code: null },
    }),
  );
}
