// What only the reference runtime has may be lacking or broken, and one launch looks the same
// either way.
import { untilEvidence } from "../../core/verdict/void-plays.js";
import { faulty, passing } from "../case/builders.js";
import { delayOf } from "../case/model.js";
import { type Plan, type ScenarioPlan, stepKey } from "../case/plan.js";
import type { Launch } from "../record/launch.js";
import { isStep, receivedIn } from "../record/traffic.js";
import { warningsIn } from "../record/warnings.js";

/** Undefined if --max-steps leaves no room to find out. */
type Answer = Promise<boolean | undefined>;

export interface Probes {
  /**
   * With `ample`, the timeout is so long that a busy machine cannot keep a step from being sent.
   */
  launch(plan: Plan, timeout: "long" | "ample"): Promise<Launch | undefined>;
  /** Whether the runtime is known to read the variable. */
  reads(variable: string): Promise<boolean>;
}

const SLOW = { ...passing, delay: 0.3 };
/** A runtime that reads the variable does not send the last step of these. */
const OVER_LIMIT = {
  ECP_RPC_TIMEOUT: { scenarios: [{ steps: [faulty("late-reply"), passing] }] },
  ECP_MAX_DURATION: { scenarios: [{ steps: [SLOW, SLOW, passing] }], budget: 0.5 },
};
/** A probe is void if this process stood still for this share of the timeout. */
const LONGEST_LAG = 0.2;
const ONE_STEP = [{ steps: [{}] }];

/**
 * Finds out whether the runtime lacks an extension, by launches that are made for the purpose, once
 * in a run.
 */
export class Extensions {
  private readonly answers = new Map<string, Answer>();

  constructor(private readonly probes: Probes) {}

  /**
   * Whether an extension had no effect in the launch, and the runtime has shown that it has no such
   * thing.
   */
  async areLackingIn(launch: Launch): Answer {
    const { transport, variable, flaw } = launch.plan;
    if (variable) {
      if (stoppedEarly(launch)) return false;
      return this.once(variable, () => this.lacksVariable(transport, variable));
    }
    if (showsNoEffectOfRequirement(launch)) {
      const wronglyTyped: Plan = { transport, scenarios: ONE_STEP, mistypesRequirement: true };
      return this.once("require_capabilities", () => this.sendsStep(wronglyTyped));
    }
    if (flaw) return false;
    for (const dataset of unplayedDatasetsIn(launch)) {
      const lacks = await this.once(dataset, () => this.lacksDatasets(transport, dataset));
      if (lacks !== false) return lacks;
    }
    return false;
  }

  private once(name: string, ask: () => Answer): Answer {
    const answer = this.answers.get(name) ?? ask();
    this.answers.set(name, answer);
    return answer;
  }

  /**
   * A runtime that is kept off the processor can take one late reply, so it must ignore a longer
   * limit too.
   */
  private async lacksVariable(
    transport: Plan["transport"],
    variable: keyof typeof OVER_LIMIT,
  ): Answer {
    if (await this.probes.reads(variable)) return false;
    const launch = await untilEvidence({
      play: () => this.probes.launch({ transport, variable, ...OVER_LIMIT[variable] }, "long"),
      // A step that our own slowness made time out ends the scenario early too.
      isVoid: (tried) =>
        !!tried && stoppedEarly(tried) && tried.lagMs >= LONGEST_LAG * tried.timeoutMs,
    });
    return launch && !stoppedEarly(launch);
  }

  /**
   * A runtime knows a type of dataset if it plays the plainest one. It also does if it refuses a
   * `dataset` that is no object, and accepts one of this type beside a scenario's steps.
   */
  private async lacksDatasets(transport: Plan["transport"], dataset: "csv" | "jsonl"): Answer {
    const playsPlainest = await this.sendsStep({
      transport,
      scenarios: [{ dataset, steps: [{}] }],
    });
    if (playsPlainest === undefined) return undefined;
    if (playsPlainest) return false;

    const acceptsBesideSteps = (spareDataset: Plan["spareDataset"]) =>
      this.sendsStep({ transport, scenarios: ONE_STEP, spareDataset });
    const ignoresMember = await this.once("dataset", () => acceptsBesideSteps("not an object"));
    if (ignoresMember !== false) return ignoresMember;
    const acceptsType = await acceptsBesideSteps(dataset);
    return acceptsType === undefined ? undefined : !acceptsType;
  }

  private async sendsStep(plan: Plan): Answer {
    const launch = await this.probes.launch(plan, "ample");
    return launch && receivedIn(launch.journal).some(isStep);
  }
}

/** Under require_capabilities, the agent was neither refused nor warned of. */
function showsNoEffectOfRequirement(launch: Launch): boolean {
  const { requireCapabilities } = launch.plan;
  if (requireCapabilities === undefined || !receivedIn(launch.journal).some(isStep)) return false;
  return requireCapabilities || warningsIn(launch).length === 0;
}

/** The type of each dataset of which no row reached an agent. */
function unplayedDatasetsIn({ plan, journal }: Launch) {
  return plan.scenarios.flatMap(({ dataset }, at) => {
    if (!dataset) return [];
    const steps = receivedIn(journal).filter(isStep);
    return steps.some(({ key }) => key?.startsWith(`${at + 1}.`)) ? [] : [dataset];
  });
}

/**
 * Whether a scenario with a slow reply was begun and not finished. Only the journal is asked:
 * scores may be wrong.
 */
function stoppedEarly({ plan: { scenarios }, report, journal }: Launch): boolean {
  const keys = receivedIn(journal).map(({ key }) => key);
  const wasLeft = ({ steps }: ScenarioPlan, at: number) =>
    steps.some(delayOf) &&
    keys.includes(stepKey(at, 0)) &&
    !keys.includes(stepKey(at, steps.length - 1));
  return report.value !== undefined && scenarios.some(wasLeft);
}
