import { parseDocument, type Tags } from "yaml";
import { parseJson } from "../protocol/json.js";
import { messageOf, UsageError } from "../system/errors.js";
import { readText } from "../system/read-file.js";
import type { Findings } from "./problem.js";

/** The reference loader, PyYAML, reads YAML 1.1, but keeps as text some words and numbers, such as `y` and `1e3`. */
const PYYAML_FORMS: Record<string, RegExp> = {
  "tag:yaml.org,2002:bool": /^../,
  "tag:yaml.org,2002:int": /^[-+]?(0$|[1-9]|0[bx]|0[0-7_]+$)/,
  "tag:yaml.org,2002:float": /^(([-+]?\d[\d_:]*\.|\.\d)[\d_]*([eE][-+]\d+)?|[-+]?\.[a-zA-Z]{3})$/,
  "tag:yaml.org,2002:timestamp": /^\d{4}-(\d\d-\d\d$|.*:\d\d:\d\d)/,
};
/** Plenty for shared graders, and far short of a file that expands without end. */
const MAX_ALIASES = 10_000;

function likePyYaml(tags: Tags): Tags {
  return tags.map((tag) => {
    if (typeof tag === "string" || tag.collection !== undefined) return tag;
    const form = PYYAML_FORMS[tag.tag];
    // The tags are shared across the process, and importing tap turns `default` off for timestamps.
    return form && tag.test ? { ...tag, default: true, test: new RegExp(`(?=${form.source})${tag.test.source}`) } : tag;
  });
}

export function load(file: string, { warnings }: Findings): { data: unknown; isJson: boolean } {
  const text = readText(file);
  const meantAsJson = /\.json$/i.test(file) || (/^\s*[{[]/.test(text) && !/\.ya?ml$/i.test(file));
  try {
    const json: unknown = meantAsJson ? JSON.parse(text) : parseJson(text);
    if (json !== undefined) return { data: json, isJson: true };
    // YAML lets a lone CR end a line, and the parser does not.
    const document = parseDocument(text.replace(/\r\n?/g, "\n"), {
      version: "1.1",
      customTags: likePyYaml,
      logLevel: "error",
    });
    const repeats = document.errors.filter(({ code }) => code === "DUPLICATE_KEY");
    const fatal =
      document.errors.find(({ code }) => code !== "DUPLICATE_KEY") ??
      document.warnings.find(({ code }) => code === "TAG_RESOLVE_FAILED");
    if (fatal) throw fatal;
    for (const { linePos } of repeats) warnings.add("", `repeats a key on line ${linePos?.[0].line ?? "?"}`);
    return { data: document.toJS({ maxAliasCount: MAX_ALIASES }), isJson: false };
  } catch (error) {
    const cause = meantAsJson ? messageOf(error) : messageOf(error).replace(/:?\n.*/s, "");
    throw new UsageError(`${file}: is not ${meantAsJson ? "JSON" : "YAML"}: ${cause}`);
  }
}
