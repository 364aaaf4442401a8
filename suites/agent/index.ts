import type { AgentCheck } from "../../src/agent/check.js";
import { batchChecks } from "./batches.js";
import { errorChecks } from "./errors.js";
import { httpConnectionChecks } from "./http-connections.js";
import { httpRequestChecks } from "./http-requests.js";
import { httpResponseChecks } from "./http-responses.js";
import { idChecks } from "./ids.js";
import { initializeChecks } from "./initialize.js";
import { jsonChecks } from "./json.js";
import { limitChecks } from "./limits.js";
import { notificationChecks } from "./notifications.js";
import { paramsChecks } from "./params.js";
import { replyChecks } from "./replies.js";
import { sessionChecks } from "./session.js";
import { stateChecks } from "./state.js";
import { stdioChecks } from "./stdio.js";
import { stepInputChecks } from "./step-input.js";
import { stepResultChecks } from "./step-result.js";
import { versionChecks } from "./version.js";

/**
 * Within a tier, cases are played in this order. A check whose cases hold another's trigger comes
 * after it.
 */
export const agentChecks: readonly AgentCheck[] = [
  ...errorChecks,
  ...replyChecks,
  ...idChecks,
  ...jsonChecks,
  ...initializeChecks,
  ...versionChecks,
  ...stepResultChecks,
  ...limitChecks,
  ...sessionChecks,
  ...stateChecks,
  ...stepInputChecks,
  ...notificationChecks,
  ...paramsChecks,
  ...batchChecks,
  ...stdioChecks,
  ...httpResponseChecks,
  ...httpRequestChecks,
  ...httpConnectionChecks,
];
