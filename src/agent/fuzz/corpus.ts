// The generated cases that start from the user's manifest.
import fc from "fast-check";
import type { Settings } from "../../core/context.js";
import { weighted } from "../../core/weighted.js";
import { STEP } from "../../protocol/ecp.js";
import { isObject, membersOf, objectsIn } from "../../protocol/json.js";
import type { Evidence } from "../../report/schema.js";
import type { ManifestScenario } from "../../validate/manifest.js";
import { type Messages, messages } from "../case/messages.js";
import type { Move } from "../case/move.js";
import { type SampledScenario, sampleOf } from "../manifest/sample.js";
import { filledMembersOf, toolsOf } from "../record/evidence.js";
import type { AgentRecord, Reply } from "../record/record.js";
import { anyRoll, draw, drawOne, pick } from "../../core/draw.js";
import { type Edit, editOf, type Turns } from "./edits.js";
import { anyTextClasses } from "./features.js";
import { InputAllowance } from "./input-allowance.js";
import { WORD } from "./text-edits.js";
import type { GeneratedCase, Life } from "./traffic.js";

/** Edits feed on their own results, and an agent can make up new replies for ever. */
const MOST = { originalSteps: 20_000, turns: 60, favoured: 200, values: 2000 };
/** How many variations share one draw of text classes. */
const ROUND = 48;

interface Conversation {
  /** Names the scenario that it comes from. */
  where: string;
  turns: Turns;
}

/** A scenario as the manifest has it, or one row of a dataset. */
interface Original extends Conversation {
  steps: SampledScenario["steps"];
  opensScenario: boolean;
}

/** How to make a variation. The rolls pick the conversation to edit, and another to borrow from. */
interface Recipe {
  edits: Edit[];
  prefersFavoured: boolean;
  sourceRoll: number;
  otherRoll: number;
}

/** The user's conversations, and variations of them. */
export class Corpus {
  /** The inputs of the manifest. */
  readonly inputs: string[];
  /** Undefined for a stubbed agent, which may get an input any number of times. */
  readonly allowance: InputAllowance | undefined;
  /** Set once no more variations fit into the allowance. */
  isSpent = false;

  private readonly originals: Original[];
  private readonly unplayed: Iterator<Original, undefined>;
  /** Conversations that drew a shape of reply that none had drawn before. */
  private readonly favoured: Conversation[] = [];
  private readonly shapes = new Set<string>();
  /** Words that the agent has passed to a tool. */
  private readonly values = new Set<string>();
  private readonly sources = new WeakMap<GeneratedCase, Conversation | Original>();
  /**
   * Whether the inputs may be altered. An agent with real tools would act on a made-up order
   * number.
   */
  private readonly isStubbed: boolean;

  constructor(
    scenarios: readonly ManifestScenario[],
    { seed, stubbed, repeat }: Settings,
    private readonly progress: Evidence["manifest"] | undefined,
  ) {
    this.isStubbed = stubbed;
    // A dataset's rows come last, so that they do not hold up the written scenarios.
    this.originals = sampleOf(scenarios, MOST.originalSteps, seed)
      .sort((a, b) => Number(a.isDataset) - Number(b.isDataset))
      .flatMap(originalsOf);
    this.unplayed = this.originals.values();
    this.inputs = this.originals.flatMap(({ steps }) => steps.map(({ input }) => input));
    this.allowance = stubbed ? undefined : new InputAllowance(this.inputs, repeat);
  }

  /** Originals and variations in turn. It ends when the allowance is spent. */
  *casesOfLife(life: Life): Generator<GeneratedCase, undefined> {
    const send = messages(1000, life.facts.input);
    for (let round = 0; !this.isSpent; round++) {
      let hasYielded = false;
      for (const generated of this.casesOfRound(this.recipesFor(life, round), send)) {
        hasYielded = true;
        yield generated;
      }
      if (!hasYielded) this.isSpent = true;
    }
  }

  /** Takes note of what a case of this corpus drew from the agent. */
  learn(generated: GeneratedCase, record: AgentRecord): void {
    const source = this.sources.get(generated);
    if (!source) return;
    const replies = record.replies.filter(({ call }) => call.method === STEP);
    if ("steps" in source) {
      this.countProgress(source, generated, record);
      if (this.values.size < MOST.values) {
        for (const value of replies.flatMap(valuesIn)) this.values.add(value);
      }
    }
    const newShapes = replies.map(shapeOf).filter((shape) => !this.shapes.has(shape));
    if (newShapes.length === 0 || this.favoured.length >= MOST.favoured) return;
    for (const shape of newShapes) this.shapes.add(shape);
    this.favoured.push(source);
  }

  private *casesOfRound(recipes: Recipe[], send: Messages): Generator<GeneratedCase> {
    for (const recipe of recipes) {
      const original = this.nextOriginal(send);
      const variation = this.variation(recipe, send);
      if (original) yield original;
      if (variation) yield variation;
    }
  }

  private recipesFor({ seed, number, vocabulary }: Life, round: number): Recipe[] {
    const classes = drawOne(anyTextClasses, [seed, number, round, "classes"]);
    const edit = editOf({ classes, seenWords: vocabulary.words }, this.isStubbed);
    const recipe = fc.record<Recipe>({
      edits: weighted([2, fc.tuple(edit)], [1, fc.array(edit, { minLength: 2, maxLength: 3 })]),
      prefersFavoured: fc.boolean(),
      sourceRoll: anyRoll,
      otherRoll: anyRoll,
    });
    return draw(recipe, ROUND, [seed, number, round, "edits"]);
  }

  private nextOriginal(send: Messages): GeneratedCase | undefined {
    const original = this.unplayed.next().value;
    if (!original) return undefined;
    const steps = original.steps.map(({ input, where }) => ({ ...send.step(input), where }));
    return this.remember(original, {
      kind: "from the manifest",
      moves: [...steps, send.reset()],
      where: original.where,
    });
  }

  private variation(recipe: Recipe, send: Messages): GeneratedCase | undefined {
    const pool =
      recipe.prefersFavoured && this.favoured.length > 0 ? this.favoured : this.originals;
    const source = pick(pool, recipe.sourceRoll);
    if (!source) return undefined;
    const other = pick(this.originals, recipe.otherRoll)?.turns ?? [];
    let { turns } = source;
    for (const edit of recipe.edits) {
      turns = edit(turns, { other, values: this.values }).slice(0, MOST.turns);
    }
    const inputs = turns.filter((turn) => turn !== null);
    if (this.allowance && !this.allowance.take(inputs)) return undefined;

    const where = `a variation of ${source.where}`;
    // A step that names its place in the manifest is never rewritten, by shrinking either.
    const step = (input: string): Move =>
      this.isStubbed ? send.step(input) : { ...send.step(input), where, reordered: true };
    const moves = turns.map((turn) => (turn === null ? send.reset() : step(turn)));
    // The reset makes the next case start a conversation.
    return this.remember(
      { where: source.where, turns },
      { kind: "varied from the manifest", moves: [...moves, send.reset()], where },
    );
  }

  private remember(source: Conversation | Original, generated: GeneratedCase): GeneratedCase {
    this.sources.set(generated, source);
    return generated;
  }

  private countProgress(original: Original, { moves }: GeneratedCase, { calls }: AgentRecord) {
    const played = calls.filter(({ exchange: { move } }) => move.where && moves.includes(move));
    if (!this.progress || played.length === 0) return;
    this.progress.steps.played += played.length;
    if (original.opensScenario) this.progress.scenarios.played++;
  }
}

/** A dataset's rows stand alone. */
function originalsOf({ isDataset, where, steps }: SampledScenario): Original[] {
  const conversations = isDataset ? steps.map((step) => [step]) : [steps];
  return conversations.map((own, index) => ({
    where,
    steps: own,
    turns: own.slice(0, MOST.turns).map(({ input }) => input),
    opensScenario: index === 0,
  }));
}

/** What tells one sort of reply from another: its error code, or its status, members and tools. */
function shapeOf({ result, code }: Reply): string {
  const parts = isObject(result)
    ? [result.status, ...filledMembersOf(result), ...toolsOf(result)]
    : [code];
  const names = parts.filter((part) => typeof part === "string" || typeof part === "number");
  return [...new Set(names)].join();
}

/** The words of short arguments. A long one is more likely the whole input. */
function valuesIn({ result }: Reply): string[] {
  return objectsIn(membersOf(result).tool_calls)
    .flatMap((call) => Object.values(membersOf(call.arguments)))
    .map((value) => (typeof value === "string" ? (value.match(WORD) ?? []) : []))
    .filter((words) => words.length <= 2)
    .flat();
}
