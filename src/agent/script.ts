import { STEP } from "../protocol/ecp.js";
import { grouped } from "../protocol/lists.js";
import { rank } from "../report/tiers.js";
import { messages } from "./case/messages.js";
import type { AgentCheck } from "./check.js";
import { readMessage } from "./record/message.js";
import type { Facts } from "./record/record.js";
import type { TestCase } from "./shared-session.js";

const IDS_PER_CHECK = 100;
/** The members of a check that hold cases, and how each kind of case starts. */
const KINDS = [
  { member: "cases", start: "reset" },
  { member: "firstCases", start: "bare" },
  { member: "freshCases", start: "fresh" },
] as const;

export interface ScriptedCase extends TestCase {
  /** Two checks may need the same case, but for its ids. It is then played once. */
  owners: [AgentCheck, ...AgentCheck[]];
  steps: number;
  methods: Set<string | undefined>;
}

/** The cases of all checks, the lower tiers first. */
export function scriptOf(checks: readonly AgentCheck[], facts: Facts): ScriptedCase[] {
  const { transport, input } = facts;
  const all: ScriptedCase[] = [];
  let firstId = 0;
  for (const own of checks.filter((check) => (check.transport ?? transport) === transport)) {
    for (const { member, start } of KINDS) {
      if (!own[member]) continue;
      firstId += IDS_PER_CHECK;
      for (const moves of own[member](messages(firstId, input), facts)) {
        const items = moves.flatMap((move) => readMessage(move, transport).items);
        const methods = items.map(({ method }) => method);
        const steps = methods.filter((method) => method === STEP).length;
        all.push({
          owners: [own],
          moves,
          origin: "scripted",
          start,
          steps,
          methods: new Set(methods),
        });
      }
    }
  }
  all.sort((a, b) => rank(a.owners[0].tier) - rank(b.owners[0].tier));
  const same = grouped(all, ({ moves }) => JSON.stringify(moves).replace(/id\\":\d{3,5}\b/g, ""));
  return same.map(([first, ...rest]) => ({
    ...first,
    owners: [first.owners[0], ...rest.map(({ owners }) => owners[0])],
  }));
}
