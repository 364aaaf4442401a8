import type { AgentCheck } from "../../agent/check.js";
import { ErrorList } from "../../agent/error-list.js";
import { replyTo } from "../../agent/record/calls.js";
import { claimsIn, noEvidence, withEvidence } from "../../agent/record/evidence.js";
import type { AgentRecord, Exchange } from "../../agent/record/record.js";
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
      return new RecordedSession({
        name,
        heading,
        input: context.settings.input,
        remarks,
        async examine(trial, newExchanges) {
          tally(newExchanges, context);
          // A recording cannot be played again, so its error replies stay unsettled.
          errors.count(trial);
          const checks = checksThatApply(allChecks, trial.record, context);
          await new Engine({ checks, view: viewOf }, context).examine({ ...trial, recorded });
        },
      });
    },
  };
}

function checksThatApply(checks: readonly AgentCheck[], record: AgentRecord, context: Context) {
  const { transport } = record;
  const agent = {
    ...record,
    isLegacy: context.target.protocolVersion === LEGACY_VERSION,
    canRestart: transport === "stdio",
    hasFailed: () => false,
  };
  return checks.filter(
    (check) => (check.transport ?? transport) === transport && !check.exempt?.(agent),
  );
}

function tally(exchanges: Exchange[], { cost, extras, target }: Context): void {
  const calls = exchanges.flatMap(({ calls }) => calls);
  cost.messages += exchanges.length;
  cost.steps += calls.filter(({ method }) => method === STEP).length;
  extras.evidence = withEvidence(extras.evidence ?? noEvidence(), calls);
  const initialize = calls.find(({ method }) => method === INITIALIZE);
  const { name, protocolVersion } = claimsIn(initialize && replyTo(initialize)?.result);
  target.name ??= name;
  target.protocolVersion = protocolVersion ?? target.protocolVersion;
}
