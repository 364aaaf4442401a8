import type { AgentCheck } from "../../agent/check.js";
import { ErrorList } from "../../agent/error-list.js";
import { replyTo } from "../../agent/record/calls.js";
import { claimsIn, noEvidence, withEvidence } from "../../agent/record/evidence.js";
import type { Exchange } from "../../agent/record/record.js";
import { viewOf } from "../../agent/view.js";
import type { Context } from "../../core/context.js";
import { Engine } from "../../core/verdict/engine.js";
import { INITIALIZE, LEGACY_VERSION, STEP } from "../../protocol/ecp.js";
import { RecordedSession } from "./recorded-session.js";
import type { Analysis } from "./runner.js";

export function agentAnalysis(allChecks: readonly AgentCheck[], context: Context): Analysis {
  const errors = new ErrorList(context);
  return {
    checks: allChecks,
    readerFor(name, heading, remarks) {
      const { agent_transport: transport, target, cwd, header_names: headerNames } = heading;
      const recorded = {
        target,
        headerNames,
        cwd: transport === "stdio" && cwd !== process.cwd() ? cwd : undefined,
      };
      if (transport === "stdio") context.cost.launches++;
      return new RecordedSession(
        name,
        heading,
        context.settings.input,
        remarks,
        async (trial, newExchanges) => {
          tally(newExchanges, context);
          const isLegacy = context.target.protocolVersion === LEGACY_VERSION;
          const agent = {
            ...trial.record,
            isLegacy,
            canRestart: transport === "stdio",
            hasFailed: () => false,
          };
          const checks = allChecks.filter(
            (check) => (check.transport ?? transport) === transport && !check.exempt?.(agent),
          );
          errors.count(trial);
          await new Engine({ checks, view: viewOf }, context).examine({ ...trial, recorded });
        },
      );
    },
  };
}

function tally(exchanges: Exchange[], { cost, extras, target }: Context): void {
  const calls = exchanges.flatMap(({ calls }) => calls);
  cost.messages += exchanges.length;
  cost.steps += calls.filter(({ method }) => method === STEP).length;
  extras.evidence = withEvidence(extras.evidence ?? noEvidence(), calls);
  const [handshake] = calls
    .filter(({ method }) => method === INITIALIZE)
    .map((call) => replyTo(call)?.result);
  const { name, protocolVersion } = claimsIn(handshake);
  target.name ??= name;
  target.protocolVersion = protocolVersion ?? target.protocolVersion;
}
