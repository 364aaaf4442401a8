// The punctuation of JSON. Each has the same code as a character and as a byte of UTF-8.
const codeOf = (char: string) => char.charCodeAt(0);

export const QUOTE = codeOf('"');
export const BACKSLASH = codeOf("\\");
export const SPACE = codeOf(" ");
export const COMMA = codeOf(",");
export const COLON = codeOf(":");
export const OPEN_ARRAY = codeOf("[");
export const CLOSE_ARRAY = codeOf("]");
export const OPEN_OBJECT = codeOf("{");
export const CLOSE_OBJECT = codeOf("}");
