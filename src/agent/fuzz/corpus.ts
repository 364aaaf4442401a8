import fc from "fast-check";
import type { Settings } from "../../core/context.js";
import { weighted } from "../../core/weighted.js";
import { STEP } from "../../protocol/ecp.js";
import { isObject, membersOf, objectsIn } from "../../protocol/json.js";
import type { Evidence } from "../../report/schema.js";
import type { ManifestScenario } from "../../validate/manifest.js";
import { messages } from "../case/messages.js";
import type { Move } from "../case/move.js";
import { type SampledScenario, sampleOf } from "../manifest/sample.js";
import { filledMembersOf, toolsOf } from "../record/evidence.js";
import type { AgentRecord, Reply } from "../record/record.js";
import { editOf, pick, type Turns, WORD } from "./edits.js";
import { features } from "./features.js";
import { InputAllowance } from "./input-allowance.js";
import { draw, type GeneratedCase } from "./traffic.js";

/** Edits feed on their own results, and an agent can make up new replies for ever. */
const MOST = { originalSteps: 20_000, turns: 60, favoured: 200, values: 2000 };
/** How many cases share one draw of text classes. */
const STRETCH = 48;

interface Entry {
  /** Names the scenario that it comes from. */
  where: string;
  turns: Turns;
}

interface Original extends Entry {
  steps: SampledScenario["steps"];
  opensScenario: boolean;
}

/** The user's conversations, and those made from them that drew a new shape of reply. */
export class Corpus {
  private readonly originals: Original[];
  private readonly unplayed: Iterator<Original, undefined>;
  private readonly favoured: Entry[] = [];
  private readonly shapes = new Set<string>();
  private readonly values = new Set<string>();
  private readonly sources = new WeakMap<GeneratedCase, Entry | Original>();
  private readonly seed: number;
  /** Whether the inputs may be altered. An agent with real tools would act on a made-up order number. */
  private readonly isStubbed: boolean;
  /** A stubbed agent may get an input any number of times. */
  readonly allowance: InputAllowance | undefined;
  /** Set once no more variations fit into the allowance. */
  isSpent = false;

  constructor(
    scenarios: readonly ManifestScenario[],
    { seed, stubbed, repeat }: Settings,
    private readonly progress: Evidence["manifest"] | undefined,
  ) {
    this.seed = seed;
    this.isStubbed = stubbed;
    // A dataset's rows stand alone. They come last, so that they do not hold up the written scenarios.
    this.originals = sampleOf(scenarios, MOST.originalSteps, seed)
      .sort((a, b) => Number(a.isDataset) - Number(b.isDataset))
      .flatMap(({ isDataset, where, steps: all }) =>
        (isDataset ? all.map((step) => [step]) : [all]).map((steps, index) => ({
          where,
          steps,
          turns: steps.slice(0, MOST.turns).map(({ input }) => input),
          opensScenario: index === 0,
        })),
      );
    this.unplayed = this.originals.values();
    const written = this.originals.flatMap(({ steps }) => steps.map(({ input }) => input));
    this.allowance = stubbed ? undefined : new InputAllowance(written, repeat);
  }

  /** Each case ends in a reset, so that the next one starts a conversation. */
  *lifeOf(life: number, input: string): Generator<GeneratedCase, undefined> {
    const send = messages(1000, input);
    const caseOf = (kind: GeneratedCase["kind"], source: Entry, moves: Move[], where: string) => {
      const generated = { kind, moves: [...moves, send.reset()], where };
      this.sources.set(generated, source);
      return generated;
    };
    for (let stretch = 0; !this.isSpent; stretch++) {
      let hasYielded = false;
      const classes = draw(features, 1, this.seed, life, stretch, "classes").flatMap(
        ({ textClasses }) => textClasses,
      );
      const edit = editOf(classes, this.isStubbed);
      const edits = weighted(
        [2, fc.tuple(edit)],
        [1, fc.array(edit, { minLength: 2, maxLength: 3 })],
      );
      const plan = fc.tuple(edits, fc.nat(), fc.nat(), fc.boolean());
      for (const [changes, first, second, isFavoured] of draw(
        plan,
        STRETCH,
        this.seed,
        life,
        stretch,
        "edits",
      )) {
        const original = this.unplayed.next().value;
        if (original) {
          const moves = original.steps.map(({ input, where }) => ({ ...send.step(input), where }));
          hasYielded = true;
          yield caseOf("from the manifest", original, moves, original.where);
        }
        const source =
          (isFavoured ? pick(this.favoured, first) : undefined) ?? pick(this.originals, first);
        const material = { other: pick(this.originals, second)?.turns ?? [], values: this.values };
        const { where = "", turns: before = [] } = source ?? {};
        const turns = changes.reduce(
          (turns, change) => change(turns, material).slice(0, MOST.turns),
          before,
        );
        if (this.allowance?.take(turns.filter((turn) => turn !== null)) === false) continue;
        hasYielded = true;
        const variation = `a variation of ${where}`;
        // A step that names its place in the manifest is never rewritten, by shrinking either.
        const mark = this.isStubbed ? {} : { where: variation, reordered: true };
        const moves = turns.map((turn) =>
          turn === null ? send.reset() : { ...send.step(turn), ...mark },
        );
        yield caseOf("varied from the manifest", { where, turns }, moves, variation);
      }
      if (!hasYielded) this.isSpent = true;
    }
  }

  /** Takes note of what a case of this corpus drew from the agent. */
  learn(generated: GeneratedCase, { calls, replies }: AgentRecord): void {
    const source = this.sources.get(generated);
    if (!source) return;
    const played = calls.filter(
      ({ exchange: { move } }) => move.where && generated.moves.includes(move),
    ).length;
    if (this.progress && "opensScenario" in source && played > 0) {
      this.progress.steps.played += played;
      if (source.opensScenario) this.progress.scenarios.played++;
    }
    const known = this.shapes.size;
    for (const reply of replies.filter(({ call }) => call.method === STEP)) {
      if (this.favoured.length < MOST.favoured) this.shapes.add(shapeOf(reply));
      // What is passed to a tool is a value to vary, and the other words are what reaches the tool.
      if (generated.kind === "from the manifest" && this.values.size < MOST.values)
        for (const value of valuesIn(reply)) this.values.add(value);
    }
    if (this.shapes.size > known) this.favoured.push(source);
  }
}

function shapeOf({ result, code }: Reply): string {
  const parts = isObject(result)
    ? [result.status, ...filledMembersOf(result), ...toolsOf(result)]
    : [code];
  return [
    ...new Set(
      parts.map((part) => (typeof part === "string" || typeof part === "number" ? part : "")),
    ),
  ].join();
}

/** The words of short arguments. A long one is more likely the whole input. */
function valuesIn({ result }: Reply): string[] {
  return objectsIn(membersOf(result).tool_calls)
    .flatMap((call) => Object.values(membersOf(call.arguments)))
    .map((value) => (typeof value === "string" ? (value.match(WORD) ?? []) : []))
    .filter((words) => words.length <= 2)
    .flat();
}
