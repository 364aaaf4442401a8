import { sendResult } from "../../../fault-agents/actions.js";
import { STEP } from "../../../fault-agents/agent-fault.js";

/** Faulty agents that only the tests need: the check that must fail, the messages to act on, and the actions. */
export const ROWS = [["step/status", STEP, sendResult('{"status":"DONE"}')]];
