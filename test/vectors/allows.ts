// Reads a vector of requests.json as docs/vectors.md describes it, without the judges that it came
// from.
import { isLosslessNumber, parse, splitNumber, stringify } from "lossless-json";
import { parseVersion } from "../../src/protocol/ecp.js";
import { schemaProblems } from "../../src/protocol/schemas.js";

const RESULTS = {
  "agent/initialize": (result) => schemaProblems("initialize-result", result).length === 0,
  "agent/step": (result) => schemaProblems("step-result", result).length === 0,
  "agent/reset": (result) => result === true,
};

/** `answer` is the text of the reply, or undefined for none. */
export function allows({ allowed }, answer) {
  if (answer === undefined) return allowed.some(({ reply }) => reply === "none");
  let exact;
  try {
    exact = parse(answer);
  } catch {
    return false;
  }
  const withId = (reply, index) => reply && { ...reply, id: [exact].flat()[index].id };
  const value = JSON.parse(answer);
  if (!Array.isArray(value)) return allowed.some((option) => matches(option, withId(value, 0)));
  return allowed.some(
    ({ reply, items }) => reply === "array" && matchesAll(items, value.map(withId)),
  );
}

function matchesAll([options, ...rest], replies) {
  if (!options) return replies.length === 0;
  return replies.some(
    (reply, index) =>
      options.some((option) => matches(option, reply)) &&
      matchesAll(rest, replies.toSpliced(index, 1)),
  );
}

function matches({ reply: kind, id, codes, except_codes, method, version }, reply) {
  if (reply?.jsonrpc !== "2.0" || "result" in reply === "error" in reply || !(kind in reply))
    return false;
  if (id !== undefined && !isSameId(reply.id, parse(id))) return false;
  if (kind === "result")
    return (!method || RESULTS[method](reply.result)) && (!version || fits(version, reply.result));
  const { code, message } = reply.error ?? {};
  const isWellFormed = Number.isInteger(code) && typeof message === "string";
  return isWellFormed && (codes?.includes(code) ?? true) && !except_codes?.includes(code);
}

function isSameId(given, wanted) {
  const isLoose =
    isLosslessNumber(wanted) &&
    isLosslessNumber(given) &&
    !Number.isSafeInteger(Number(wanted.value));
  const written = (id) => stringify(isLoose ? splitNumber(id.value) : id);
  return written(given) === written(wanted);
}

function fits({ required, major, minor }, { protocol_version: named }) {
  const isIn = (number, [least, most] = [0, Infinity]) => number >= least && number <= most;
  return named === undefined
    ? !required
    : isIn(parseVersion(named).major, major) && isIn(parseVersion(named).minor, minor);
}
