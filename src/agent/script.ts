import { INITIALIZE, STEP } from "../protocol/rpc.js";
import { rank } from "../report/tiers.js";
import { messages } from "./case/messages.js";
import type { AgentCheck } from "./check.js";
import { readMessage } from "./record/message.js";
import type { Facts } from "./record/record.js";
import type { TestCase } from "./shared-session.js";

const IDS_PER_CHECK = 100;
const KINDS = ["cases", "firstCases", "freshCases"] as const;

export interface ScriptedCase extends TestCase {
  own: AgentCheck;
  /** Equal for cases that differ only in their ids. Two checks may need the same case, and it is played once. */
  key: string;
  /** It is played to an agent that has had no step. */
  isFresh: boolean;
  steps: number;
  methods: Set<string | undefined>;
}

/** The cases of all checks, in the order of play. */
export function scriptOf(checks: readonly AgentCheck[], facts: Facts): ScriptedCase[] {
  const { transport, input } = facts;
  let firstId = 0;
  const casesOf = (own: AgentCheck, kind: (typeof KINDS)[number]) => {
    return (own[kind]?.(messages((firstId += IDS_PER_CHECK), input), facts) ?? []).map((moves) => {
      const key = JSON.stringify(moves).replace(/id\\":\d{3,5}\b/g, "");
      const methods = moves.flatMap((move) => readMessage(move, transport).items.map(({ method }) => method));
      return {
        own,
        moves,
        isBare: kind === "firstCases",
        isFresh: kind === "freshCases",
        key,
        steps: methods.filter((method) => method === STEP).length,
        methods: new Set(methods),
      };
    });
  };
  // On stdio, nothing can follow the end of input, and no result is owed after a second initialize.
  const lateness = ({ moves, methods, isBare }: ScriptedCase) =>
    transport === "http" || isBare ? 0 : moves.some(({ close }) => close) ? 2 : methods.has(INITIALIZE) ? 1 : 0;
  return checks
    .filter((check) => (check.transport ?? transport) === transport)
    .flatMap((check) => KINDS.flatMap((kind) => casesOf(check, kind)))
    .sort((a, b) => lateness(a) - lateness(b) || rank(a.own.tier) - rank(b.own.tier));
}
