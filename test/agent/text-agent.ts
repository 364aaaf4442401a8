// Usage: text-agent FAULT. The example agent, with one of the steps in planted/text.ts.
import { invalidParams, methods } from "../../examples/agent/agent.js";
import { TEXT_FAULTS } from "./planted/text.js";

const { step } = TEXT_FAULTS[process.argv[2]];

methods["agent/step"] = ({ input }) => {
  if (typeof input !== "string") throw invalidParams("input must be a string");
  return step(input);
};

// It reads the methods as it loads.
const { serveStdio } = await import("../../examples/agent/stdio.js");
serveStdio();
