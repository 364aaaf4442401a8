// llm_judge, through any service that speaks OpenAI's chat format.
import { quote } from "./json.js";

interface Completion {
  choices?: { message?: { content?: unknown } }[];
}

const INSTRUCTIONS =
  'Judge whether the text meets the criterion. Give your reasons, then end with "RESULT: PASS" or "RESULT: FAIL".';

/** Throws unless the judge gives a clear verdict in time. */
export async function askJudge(prompt: string, text: string, seconds: number) {
  const {
    OPENAI_BASE_URL = "https://api.openai.com/v1",
    OPENAI_API_KEY,
    ECP_LLM_JUDGE_MODEL = "gpt-4o-mini",
  } = process.env;
  if (!OPENAI_API_KEY) throw new Error("llm_judge needs OPENAI_API_KEY");
  const messages = [
    { role: "system", content: INSTRUCTIONS },
    { role: "user", content: `Criterion:\n${prompt}\n\nText:\n${text}` },
  ];
  const response = await fetch(`${OPENAI_BASE_URL}/chat/completions`, {
    method: "POST",
    headers: { "Content-Type": "application/json", Authorization: `Bearer ${OPENAI_API_KEY}` },
    body: JSON.stringify({ model: ECP_LLM_JUDGE_MODEL.replace(/^openai\//, ""), messages }),
    signal: AbortSignal.timeout(Math.ceil(seconds * 1000)),
  });
  if (!response.ok) throw new Error(`the judge answered with HTTP status ${response.status}`);
  const content = ((await response.json()) as Completion).choices?.[0]?.message?.content;
  if (typeof content !== "string") throw new Error(`the judge said ${quote(content)}`);
  return { passed: verdictIn(content), reasoning: content };
}

/** Only the last words count, since the judge may quote a verdict that the agent gave itself. */
function verdictIn(content: string): boolean {
  const verdict = /RESULT: (PASS|FAIL)\W*$/.exec(content)?.[1];
  if (verdict === undefined) throw new Error(`the judge gave no verdict: ${quote(content)}`);
  return verdict === "PASS";
}
