import { graderFaults } from "./graders.js";
import { recordFaults } from "./records.js";
import { replyFaults } from "./replies.js";
import { requestFaults } from "./requests.js";
import { runFaults } from "./runs.js";
import { specialFaults } from "./special.js";
import { waitFaults } from "./waits.js";

/** These wait until a fault agent gives in, so they are best started first. */
export const SLOW = waitFaults;
export const QUICK = [...requestFaults, ...replyFaults, ...runFaults, ...graderFaults, ...recordFaults];
export const ALL = [...SLOW, ...QUICK, ...specialFaults];
