// Python writes and reads NaN and Infinity, which JSON lacks.

const STRING_OR_PYTHON_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|NaN|-?Infinity/g;

const isString = (token: string) => token.startsWith('"');

/** Leaves the same words alone where they are part of a string. */
export function replacePythonNumbers(text: string, replace: (word: string) => string): string {
  return text.replace(STRING_OR_PYTHON_NUMBER, (token) =>
    isString(token) ? token : replace(token),
  );
}

export function firstPythonNumber(text: string): string | undefined {
  return text.match(STRING_OR_PYTHON_NUMBER)?.find((token) => !isString(token));
}
