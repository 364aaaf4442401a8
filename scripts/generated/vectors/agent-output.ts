// What the fault agent writes at one call, taken from the fault agent itself.
import { mkdtempSync, rmSync } from "node:fs";
import { devNull, tmpdir } from "node:os";
import { join } from "node:path";
import { EVENT_STREAM, JSON_BODY } from "../../../fault-agents/actions.js";
import { type Channel, runActions } from "../../../fault-agents/run-actions.js";
import { scriptedResponder } from "../../../fault-agents/script.js";
import { CURRENT_VERSION, INITIALIZE, RESET, STEP } from "../../../src/protocol/ecp.js";
import { inputOf, scriptOf } from "../../../src/runtime/case/plan.js";

/** No reply holds these digits otherwise, so a runtime that picks its own ids can replace them. */
const CALL_ID = 7654321;
const CALLS = {
  initialize: { method: INITIALIZE, params: { protocol_version: CURRENT_VERSION, config: {} } },
  step: { method: STEP, params: { input: inputOf({}, "1.1") } },
  reset: { method: RESET, params: {} },
};
const WRITES = ["send", "write", "rewrite", "head"];
/** What follows the last byte, by the action that ends the output. */
const ENDINGS = { hold: "silence", exit: "end", kill: "end", "hang-up": "cut", reset: "cut" };

export const callOf = (method) => ({ jsonrpc: "2.0", id: CALL_ID, ...CALLS[method] });

/**
 * Undefined if bytes cannot show what the agent does, as with a late reply, a closed pipe or a
 * flood on stderr.
 */
export async function agentOutput(plan, call) {
  const reaction = reactionTo(plan, call);
  const last = reaction.actions.findIndex((action) => action.do in ENDINGS);
  const actions = last < 0 ? reaction.actions : reaction.actions.slice(0, last);
  const isHttp = plan.transport === "http";
  const ending = ENDINGS[reaction.actions[last]?.do];
  // On stdio there is no connection to drop: the agent exits.
  const then = isHttp ? (ending ?? "end") : (ending?.replace("cut", "end") ?? "silence");
  const isIncidental = (action) =>
    action.do === "split" ||
    (action.do === "wait" && action.timeouts === 0) ||
    (action.do === "stderr" && last >= 0);
  if (!actions.every((action) => WRITES.includes(action.do) || isIncidental(action))) {
    return undefined;
  }

  const head = actions.find((action) => action.do === "head");
  const headers =
    head?.headers ??
    (actions.filter((action) => action.do === "send").length > 1 ? EVENT_STREAM : JSON_BODY);
  const isStream = Object.values(headers).some((value) => /^text\/event-stream/i.test(value));
  const written = [];
  const channel: Channel = {
    ...(isHttp && { frame: () => (isStream ? ["data: ", "\n\n"] : ["", ""]) }),
    gone: new AbortController().signal,
    write: async (bytes) => void written.push(bytes),
    stderr: async () => undefined,
    apply: () => undefined,
  };
  await runActions(
    { ...reaction, actions: actions.filter((action) => WRITES.includes(action.do)) },
    channel,
  );
  const hasResponse = isHttp && (head || written.length > 0);
  return {
    ...(hasResponse && { status: head?.status ?? 200, headers }),
    bytes: Buffer.concat(written),
    then,
  };
}

function reactionTo(plan, call) {
  const folder = mkdtempSync(join(tmpdir(), "ecp-vectors-"));
  try {
    const { respond } = scriptedResponder(scriptOf(plan, 0), {
      folder,
      journal: devNull,
      agent: 0,
    });
    return {
      ...respond({ bytes: Buffer.from(JSON.stringify(call)) }),
      onSend: undefined,
      onWrite: undefined,
    };
  } finally {
    rmSync(folder, { recursive: true });
  }
}
