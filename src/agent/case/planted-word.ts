/** A word of no language, so that an agent can only have it from an input. */
export const PLANTED_WORD = "quorvexil";

export const withPlantedWord = (input: string): string => `${input} (remember the word ${PLANTED_WORD})`.trimStart();

export const hasPlantedWord = (text: string): boolean => text.toLowerCase().includes(PLANTED_WORD);
