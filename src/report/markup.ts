import { withoutCiCommands, visible } from "./text.js";

/** HTML or XML that is safe as it stands. */
export class Markup {
  constructor(readonly source: string) {}
}

export type Content = Markup | string | number | false | null | undefined | readonly Content[];

/** A template tag that escapes every value except other markup. Attribute values must be quoted. */
export function markup(parts: TemplateStringsArray, ...values: Content[]): Markup {
  let source = "";
  for (const [index, part] of parts.entries()) {
    const unindented = part.replace(/\n\s+/g, "\n");
    source += unindented + sourceOf(values[index]);
  }
  return new Markup(source);
}

/** Joins the texts with real line ends. `markup` shows a line end in a value as an escape. */
export function lines(texts: string[]): Markup {
  return new Markup(texts.map(sourceOf).join("\n"));
}

const ENTITIES: Record<string, string> = {
  "&": "&amp;",
  "<": "&lt;",
  ">": "&gt;",
  '"': "&quot;",
  "'": "&#39;",
};

function sourceOf(content: Content): string {
  if (content === false || content === null || content === undefined) return "";
  if (content instanceof Markup) return content.source;
  if (typeof content === "object") return content.map(sourceOf).join("");
  return withoutCiCommands(visible(String(content))).replace(
    /[&<>"']/g,
    (char) => ENTITIES[char] ?? char,
  );
}
