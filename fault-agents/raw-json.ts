import { endOfString } from "../src/protocol/json-shape.js";

/**
 * The source text of each element of a valid JSON array, or of each key and value, in turn, of a
 * valid object.
 */
export function rawParts(json: string): string[] {
  const parts: string[] = [];
  let depth = 0;
  let start = 0;
  const endPart = (at: number) => {
    parts.push(json.slice(start, at).trim());
    start = at + 1;
  };
  for (let at = 0; at < json.length; at++) {
    const char = json[at];
    if (char === '"') {
      at = endOfString(json, at);
    } else if (char === "{" || char === "[") {
      depth++;
      if (depth === 1) start = at + 1;
    } else if (char === "}" || char === "]") {
      if (depth === 1) endPart(at);
      depth--;
    } else if (depth === 1 && (char === "," || char === ":")) {
      endPart(at);
    }
  }
  return parts.filter((part) => part !== "");
}

/** The id of a valid JSON object as it was written, since parsing would round 9007199254740993. */
export function rawId(json: string): string | undefined {
  const parts = rawParts(json);
  const key = parts.findLastIndex((part, index) => index % 2 === 0 && JSON.parse(part) === "id");
  return key < 0 ? undefined : parts[key + 1];
}
