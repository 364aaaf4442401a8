import type { Fault } from "../fault.js";
import { envelopeFaults } from "./agent-envelope.js";
import { methodFaults } from "./agent-methods.js";
import { oddities } from "./agent-oddities.js";
import { transportFaults } from "./agent-transports.js";
import { handshakeFaults } from "./runtime-handshake.js";
import { httpFaults } from "./runtime-http.js";
import { processFaults } from "./runtime-process.js";
import { replyFaults } from "./runtime-replies.js";
import { resetFaults } from "./runtime-reset.js";
import { timingFaults } from "./runtime-timing.js";

export const catalogue: readonly Fault[] = [
  ...timingFaults,
  ...processFaults,
  ...replyFaults,
  ...httpFaults,
  ...handshakeFaults,
  ...resetFaults,
  ...envelopeFaults,
  ...methodFaults,
  ...transportFaults,
  ...oddities,
];

const byName = new Map(catalogue.map((fault) => [fault.name, fault]));

export function faultNamed(name: string | undefined): Fault | undefined {
  return name === undefined ? undefined : byName.get(name);
}
