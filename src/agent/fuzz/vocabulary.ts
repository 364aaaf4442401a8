import { TEXT_FIELDS } from "../../protocol/ecp.js";
import { membersOf, objectsIn, preview } from "../../protocol/json.js";
import { paramsOf } from "../record/message.js";
import type { AgentRecord, Reply } from "../record/record.js";

const MOST_WORDS = 1000;
/** Only so much of each text, and so many replies of each case, are read. */
const MOST_LETTERS = 2000;
const MOST_REPLIES = 20;

/** A word keeps its inner and leading symbols, as in "/help" and "order_id=7". */
const WORD = /[^\s"'`,()[\]{}]*[\p{L}\p{N}][^\s"'`,()[\]{}.:;!?]*/gu;
const QUOTED_PHRASE = /(?<=(?:^|\s)["'`])[^"'`\n]+(?=["'`])/g;
const LONGEST_WORD = 60;

/**
 * The words that an agent is known to use: those of its manifest, and of its replies, errors and
 * tool calls. It stays empty without --stubbed, since real tools would act on such words.
 */
export class Vocabulary {
  /** By their spelling without digits, so that ids and times do not crowd out the rest. */
  private readonly byShape = new Map<string, string>();

  constructor(
    private readonly isStubbed: boolean,
    manifestInputs: string[],
  ) {
    // The other half of the room is for what the agent says.
    if (isStubbed) this.add(manifestInputs.slice(0, MOST_WORDS).flatMap(wordsIn), MOST_WORDS / 2);
  }

  get words(): string[] {
    return [...this.byShape.values()];
  }

  learn({ replies }: AgentRecord): void {
    if (!this.isStubbed) return;
    for (const reply of replies.slice(0, MOST_REPLIES)) {
      const { input } = paramsOf(reply.call);
      const sent = typeof input === "string" ? input : reply.call.exchange.message.text;
      const ownWords = textsOf(reply)
        .flatMap(wordsIn)
        .filter((word) => !sent.includes(word));
      this.add(ownWords, MOST_WORDS);
    }
  }

  private add(words: string[], limit: number): void {
    for (const word of words) {
      const shape = word.replace(/\d+/g, "0");
      if (this.byShape.size < limit && !this.byShape.has(shape)) this.byShape.set(shape, word);
    }
  }
}

function textsOf({ members, result }: Reply): string[] {
  const { message, data } = membersOf(members?.error);
  const said = membersOf(result);
  const calls = objectsIn(said.tool_calls).flatMap((call) => [call.name, call.arguments]);
  return [message, data, ...TEXT_FIELDS.map((field) => said[field]), said.logs, ...calls]
    .filter((value) => value !== undefined && value !== null)
    .map((value) => (typeof value === "string" ? value : preview(value, MOST_LETTERS)));
}

function wordsIn(text: string): string[] {
  const start = text.slice(0, MOST_LETTERS);
  return [...(start.match(WORD) ?? []), ...(start.match(QUOTED_PHRASE) ?? [])].filter(
    (word) => word.length <= LONGEST_WORD && word.isWellFormed(),
  );
}
