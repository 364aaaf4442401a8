import { messages } from "./messages.js";
import { transport } from "./transport.js";

/** For each check, the agents of the fault catalogue that it must catch. */
export const PLANTED = { ...messages, ...transport };
