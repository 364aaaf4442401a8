// YAML as PyYAML, the reference runtime's loader, reads it. The `yaml` package takes five times the
// memory of js-yaml.
import { DEFAULT_SCHEMA, load, Type, YAMLException } from "js-yaml";
import { hintOnSpaces } from "../system/read-file.js";
import type { Findings } from "./problem.js";
import { pyYamlListener } from "./pyyaml.js";

/**
 * Merged keys count as values. Plenty for shared graders, and far short of a file that expands
 * without end.
 */
export const MOST_VALUES = 300_000;

function scalar(name: string, form: RegExp, construct: (text: string) => unknown): Type {
  return new Type(`tag:yaml.org,2002:${name}`, {
    kind: "scalar",
    resolve: (text) => form.test(text),
    construct,
  });
}

/** YAML 1.1 has underscores in numbers, octal ones such as `010`, and base 60 as in `12:30`. */
function toNumber(text: string): number {
  const digits = text.replace(/^[-+]|_/g, "").replace(/^0(?=\d+$)/, "0o");
  const size = digits.split(":").reduce((sum, part) => sum * 60 + Number(part), 0);
  return text.startsWith("-") ? -size : size;
}

/** YAML 1.1, except that PyYAML keeps as text some words and numbers, such as `y` and `1e3`. */
const SCHEMA = DEFAULT_SCHEMA.extend({
  implicit: [
    scalar(
      "bool",
      /^([Yy]es|YES|[Nn]o|NO|[Tt]rue|TRUE|[Ff]alse|FALSE|[Oo]n|ON|[Oo]ff|OFF)$/,
      (text) => /^(yes|true|on)$/i.test(text),
    ),
    scalar("int", /^[-+]?(0b[01_]+|0[0-7_]*|0x[\da-fA-F_]+|[1-9][\d_]*(:[0-5]?\d)*)$/, toNumber),
    scalar(
      "float",
      /^(([-+]?\d[\d_]*\.|\.\d)[\d_]*([eE][-+]\d+)?|[-+]?\d[\d_]*(:[0-5]?\d)+\.[\d_]*|[-+]?\.([Ii]nf|INF)|\.(nan|NaN|NAN))$/,
      toNumber,
    ),
  ],
});

/** Throws an error of one line if the text is not YAML. */
export function parseYaml(text: string, findings: Findings): unknown {
  const listener = pyYamlListener(text, findings);
  try {
    return load(text, { schema: SCHEMA, json: true, maxTotalMergeKeys: MOST_VALUES, listener });
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    const place = error.mark
      ? ` at line ${error.mark.line + 1}, column ${error.mark.column + 1}`
      : "";
    throw new Error(`${error.reason}${place}${hintOnSpaces(text)}`, { cause: error });
  }
}
