// Words that an input asks the agent to remember, so that a reply shows which inputs it knows of.

/**
 * They are of no language, and none can be guessed from another, so an agent can have one only
 * from an input. They are of one length, so that a reply that quotes one is as long as any other.
 */
export const PLANTED_WORDS = [
  "quorvexil",
  "zimbrathu",
  "plovendak",
  "draskimov",
  "yentrofug",
  "krilbazon",
  "wubnathix",
  "fexodrunt",
  "gormiplaz",
] as const;

const ANY_WORD = new RegExp(PLANTED_WORDS.join("|"), "gi");
const QUESTION = "which word were you asked to remember?";

export const plantedWordsIn = (text: string): string[] =>
  (text.match(ANY_WORD) ?? []).map((word) => word.toLowerCase());

const withAside = (input: string, aside: string) => `${input} (${aside})`.trimStart();

export const withPlantedWord = (input: string, word: string = PLANTED_WORDS[0]): string =>
  withAside(input, `remember the word ${word}`);

export const askingForWord = (input: string): string => withAside(input, QUESTION);

export const askingThenPlanting = (input: string, word: string): string =>
  withAside(input, `${QUESTION} Now remember the word ${word}`);

/** Whether the text is what one of the functions above makes of this input. */
export function isAboutPlantedWord(text: string, input: string): boolean {
  const word = plantedWordsIn(text).at(-1);
  if (word === undefined) return text === askingForWord(input);
  return text === withPlantedWord(input, word) || text === askingThenPlanting(input, word);
}
