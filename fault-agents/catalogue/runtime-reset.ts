import { hangUp, stall } from "../actions.js";
import { AGENT, faults, PROTOCOL, TIMEOUT, TRANSPORT } from "../fault.js";
import { FAILURE, sendError, sendResult } from "../replies.js";

export const resetFaults = faults(
  { at: "reset" },
  { kind: "reset-reply", allowed: [AGENT] },
  ["error-at-reset", "answers reset with error -32000", sendError(FAILURE)],
  // False may be read as a reply that breaks the rules, or as the agent's word that it failed.
  { kind: "reset-reply", allowed: [PROTOCOL, AGENT] },
  ["false-at-reset", "answers reset with false", sendResult("false")],
  { kind: "reset-reply", allowed: [PROTOCOL] },
  ["object-at-reset", "answers reset with {} in place of true", sendResult("{}")],
  { kind: "reset-reply", allowed: [TRANSPORT] },
  ["crash-at-reset", "exits at reset, or over HTTP closes the connection", hangUp],
  { kind: "reset-stall", allowed: [TIMEOUT] },
  ["hang-at-reset", "never answers reset", stall],
);
