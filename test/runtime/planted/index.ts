import { chanceFaults } from "./chance.js";
import { graderFaults } from "./graders.js";
import { judgeFaults } from "./judges.js";
import { manifestFaults } from "./manifests.js";
import { recordFaults } from "./records.js";
import { replyFaults } from "./replies.js";
import { requestFaults } from "./requests.js";
import { runFaults } from "./runs.js";
import { specialFaults } from "./special.js";
import { textFaults } from "./text.js";
import { waitFaults } from "./waits.js";

/** These wait until a fault agent gives in, so they are best started first. */
export const SLOW = waitFaults;
export const QUICK = [
  ...requestFaults,
  ...replyFaults,
  ...runFaults,
  ...graderFaults,
  ...judgeFaults,
  ...manifestFaults,
  ...recordFaults,
  ...textFaults,
];
export const ALL = [...SLOW, ...QUICK, ...specialFaults, ...chanceFaults];
