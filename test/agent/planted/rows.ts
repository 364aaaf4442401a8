import { STEP } from "../../../fault-agents/agent-fault.js";
import { sendResult } from "../../../fault-agents/replies.js";

/** Faulty agents that only the tests need: the check that must fail, the messages to act on, and the actions. */
export const ROWS = [["step/status", STEP, sendResult('{"status":"DONE"}')]];
