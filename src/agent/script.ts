import { INITIALIZE, STEP } from "../protocol/ecp.js";
import { grouped } from "../protocol/lists.js";
import { rank } from "../report/tiers.js";
import { messages } from "./case/messages.js";
import type { AgentCheck } from "./check.js";
import { readMessage } from "./record/message.js";
import type { Facts } from "./record/record.js";
import type { TestCase } from "./shared-session.js";

const IDS_PER_CHECK = 100;
const KINDS = ["cases", "firstCases", "freshCases"] as const;

export interface ScriptedCase extends TestCase {
  /** Two checks may need the same case, but for its ids. It is then played once. */
  owners: [AgentCheck, ...AgentCheck[]];
  /** It is played to an agent that has had no step. */
  isFresh: boolean;
  steps: number;
  methods: Set<string | undefined>;
}

/** The cases of all checks, in the order of play. */
export function scriptOf(checks: readonly AgentCheck[], facts: Facts): ScriptedCase[] {
  const { transport, input } = facts;
  let firstId = 0;
  const casesOf = (own: AgentCheck, kind: (typeof KINDS)[number]): ScriptedCase[] => {
    return (own[kind]?.(messages((firstId += IDS_PER_CHECK), input), facts) ?? []).map((moves) => {
      const methods = moves.flatMap((move) =>
        readMessage(move, transport).items.map(({ method }) => method),
      );
      return {
        owners: [own],
        moves,
        isBare: kind === "firstCases",
        isFresh: kind === "freshCases",
        steps: methods.filter((method) => method === STEP).length,
        methods: new Set(methods),
      };
    });
  };
  // On stdio, nothing can follow the end of input, and no result is owed after a second initialize.
  // The cases that need a new process come late too, which gives those processes time to start.
  const lateness = ({ moves, methods, isBare, isFresh }: ScriptedCase) => {
    if (transport === "http") return 0;
    return isBare || isFresh
      ? 1
      : moves.some(({ close }) => close)
        ? 3
        : methods.has(INITIALIZE)
          ? 2
          : 0;
  };
  const all = checks
    .filter((check) => (check.transport ?? transport) === transport)
    .flatMap((check) => KINDS.flatMap((kind) => casesOf(check, kind)))
    .sort((a, b) => lateness(a) - lateness(b) || rank(a.owners[0].tier) - rank(b.owners[0].tier));
  const same = grouped(all, ({ moves }) => JSON.stringify(moves).replace(/id\\":\d{3,5}\b/g, ""));
  return same.map(([first, ...rest]) => ({
    ...first,
    owners: [first.owners[0], ...rest.map(({ owners }) => owners[0])],
  }));
}
