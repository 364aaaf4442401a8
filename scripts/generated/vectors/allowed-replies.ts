// Finds which replies to a message are allowed, by trying each kind on the judges.
import { answer } from "../../../fault-agents/healthy.js";
import { rawParts } from "../../../fault-agents/raw-json.js";
import { CURRENT_VERSION, INITIALIZE, RESET, STEP } from "../../../src/protocol/ecp.js";
import * as codes from "../../../src/protocol/error-codes.js";

/** Each stands for all that no rule names. */
const OTHER_ID = '"another id"';
const OTHER_CODE = 1;
const OTHER_RESULT = 7;

const CODES = [...Object.values(codes), -32603, -32000].toSorted((a, b) => a - b);
/** A part of a version that is allowed to be this high is allowed to be anything. */
const HIGHEST = 100_000;

const initialized = (protocol_version) => ({ name: "agent", protocol_version, capabilities: {} });
const RESULTS = new Map<string, unknown>([
  [INITIALIZE, initialized(CURRENT_VERSION)],
  [STEP, { status: "done" }],
  [RESET, true],
]);

const result = (id, value) => `{"jsonrpc":"2.0","id":${id},"result":${JSON.stringify(value)}}`;
const error = (id, code) => `{"jsonrpc":"2.0","id":${id},"error":{"code":${code},"message":"No"}}`;

/**
 * `passes` takes the text of an answer, empty for silence, and whether that shows the agent to be a
 * legacy one.
 */
export function allowedReplies(message, passes) {
  const ids = message.items.flatMap(({ id }) => id?.text ?? []);
  // A message that is not JSON may still show an id.
  const shown = message.isJson ? [] : (/"id":(\d+)/.exec(message.text)?.slice(1) ?? []);
  const whole = singleReplies([...ids, ...shown], message.items[0].method, passes);
  return message.isBatch ? [...whole, ...arrayReplies(message, passes)] : whole;
}

function singleReplies(ids, method, passes) {
  const repliesWith = (id) => [...resultsWith(id, method, passes), ...errorsWith(id, passes)];
  const withAnyId = repliesWith(OTHER_ID).map((reply) => ({ ...reply, id: undefined }));
  const isCovered = (reply) =>
    withAnyId.some(
      (other) => JSON.stringify({ ...reply, id: undefined }) === JSON.stringify(other),
    );
  const others = [...new Set([...ids, "null"])]
    .flatMap(repliesWith)
    .filter((reply) => !isCovered(reply));
  return [...others, ...withAnyId, ...(passes("") ? [{ reply: "none" }] : [])];
}

function errorsWith(id, passes) {
  const codes = CODES.filter((code) => passes(error(id, code)));
  if (!passes(error(id, OTHER_CODE))) {
    return codes.length > 0 ? [{ reply: "error", id, codes }] : [];
  }
  const except_codes = CODES.filter((code) => !codes.includes(code));
  return [{ reply: "error", id, ...(except_codes.length > 0 && { except_codes }) }];
}

function resultsWith(id, method, passes) {
  if (passes(result(id, OTHER_RESULT))) return [{ reply: "result", id }];
  if (!RESULTS.has(method) || !passes(result(id, RESULTS.get(method)))) return [];
  return [
    {
      reply: "result",
      id,
      method,
      ...(method === INITIALIZE && { version: versionsWith(id, passes) }),
    },
  ];
}

function versionsWith(id, passes) {
  const names = (version) => passes(result(id, initialized(version)));
  return {
    required: !passes(result(id, initialized(undefined)), true),
    major: rangeOf((major) => names(`${major}.0`), names("0.0") ? 0 : 1),
    minor: rangeOf((minor) => names(`1.${minor}`), 0),
  };
}

/** Undefined if every number is allowed. */
function rangeOf(isAllowed, least) {
  if (least === 0 && isAllowed(HIGHEST)) return undefined;
  let most = least;
  let beyond = least + 1;
  while (isAllowed(beyond) && beyond < HIGHEST) {
    most = beyond;
    beyond *= 2;
  }
  while (beyond - most > 1) {
    const middle = Math.floor((most + beyond) / 2);
    if (isAllowed(middle)) most = middle;
    else beyond = middle;
  }
  return [least, most];
}

/** The reply to each item is varied in turn, among healthy replies to the others. */
function arrayReplies({ text, items }, passes) {
  const healthy = rawParts(text).map((item) => answer(item).reply);
  const choices = items.map(({ id, method }, index) =>
    singleReplies(id ? [id.text] : [], method, (reply) =>
      passes(`[${healthy.with(index, reply).filter(Boolean).join(",")}]`),
    ),
  );
  let arrays = [[]];
  for (const allowed of choices) {
    const replies = allowed.filter(({ reply }) => reply !== "none");
    const answered = replies.length > 0 ? arrays.map((array) => [...array, replies]) : [];
    const maySkip = replies.length < allowed.length;
    arrays = maySkip ? [...answered, ...arrays] : answered;
  }
  return arrays.map((items) => ({ reply: "array", items }));
}
