// Generates manifests and datasets out of the pieces on which parsers disagree.
import fc from "fast-check";

const anyOf = (...pieces) => fc.constantFrom(...pieces);
const textOf = (piece, maxLength) =>
  fc.array(piece, { maxLength, size: "max" }).map((pieces) => pieces.join(""));
const mostly = (usual, odd, weight = 4) =>
  fc.oneof({ arbitrary: usual, weight }, { arbitrary: odd, weight: 1 });
const joined = (...parts) =>
  fc
    .tuple(...parts.map((part) => (typeof part === "string" ? fc.constant(part) : part)))
    .map((all) => all.join(""));

const word = anyOf("a", "refund", "é", "世", "😀", "A100", " ", " b");
const oddCharacter = anyOf(
  "\t",
  "\x85",
  "\u2028",
  "\xa0",
  "\uFEFF",
  "\x7f",
  "\x1c",
  "\x0c",
  "\0",
  "\uFFFF",
);
const saved = (text) =>
  fc
    .tuple(
      mostly(fc.constant(""), fc.constant("\uFEFF"), 12),
      text,
      anyOf("\n", "\n", "\r\n", "\r"),
    )
    .map(([bom, text, lineEnd]) => bom + text.replaceAll("\n", lineEnd));

const csvText = textOf(
  mostly(word, mostly(anyOf('"', '""', ",", "\n", "\r", "'", "\\"), oddCharacter), 2),
  4,
);
const csvField = fc.oneof(
  joined(word, csvText),
  joined('"', csvText, '"'),
  joined('"', word, '"', csvText),
);
const csvRow = mostly(
  joined(csvField, ",", csvField, "\n"),
  anyOf("\n", '""\n', " \n", ",\n", "a\n"),
  12,
);
const csvHeader = anyOf(
  "input,output",
  "output,input",
  '"input",output',
  '"a,b",input,output',
  "id,input,output",
);
const csv = joined(csvHeader, "\n", csvRow, textOf(csvRow, 2), mostly(fc.constant(""), csvField));

const jsonText = joined(
  '"',
  textOf(mostly(word, mostly(anyOf("\\n", "\\ud83d", "NaN", '\\"'), oddCharacter)), 4),
  '"',
);
const jsonMember = anyOf(
  "",
  "",
  ',"n":NaN',
  ',"n":[-Infinity,1e999]',
  ',"input":"again"',
  ',"output":null',
  ",",
);
const jsonRow = joined(
  '{"input":',
  jsonText,
  ',"output":"a"',
  jsonMember,
  "}",
  mostly(anyOf("", " ", "\n"), oddCharacter, 12),
  "\n",
);
const jsonl = joined(jsonRow, textOf(mostly(jsonRow, joined(oddCharacter, "\n")), 2));

const punctuation = anyOf(
  ..."?:#,-=!&*'\"\\|>%@[]{}~\t",
  ": ",
  " #",
  "<<",
  "{{a}}",
  "yes",
  "1e3",
  "0o7",
  "12:30",
  "2024-02-30",
);
const lineBreak = anyOf(
  "\n          ",
  "\n\n          ",
  " \n            ",
  "\n",
  "\n          \t",
  "\\\n          ",
  "\\\n\n          ",
);
const escape = anyOf("\\t", "\\x85", "\\L", "\\/", "\\ud83d\\ude00", "\\U0001F600", "\\_", "''");
const yamlText = textOf(
  mostly(word, mostly(fc.oneof(punctuation, punctuation, lineBreak, escape), oddCharacter, 12), 2),
  4,
);
const gap = mostly(
  fc.constant(" "),
  anyOf("  ", "\t", " \t", "\n          ", " &a ", " &a.b ", " !!str ", " ! "),
  8,
);
const lineEnd = mostly(
  fc.constant("\n"),
  anyOf("", "", " # c\t\n", "\t# c\n", "# c\n", "\t\n", "\n\t\n", "\n\n", "\n  ", "\n            "),
  2,
);
const inline = fc.oneof(
  joined(word, yamlText),
  yamlText,
  joined('"', yamlText, '"'),
  joined("'", yamlText, "'"),
);
const block = joined(
  anyOf("|", ">"),
  anyOf("", "", "-", "+", "2", "+1"),
  lineEnd,
  "          ",
  word,
  yamlText,
);
const key = mostly(
  anyOf("a", "a", "'on'", '"1"', "y", "=", "<<"),
  anyOf("on", "No", "1", "1.5", "~", "2024-01-31", "!!str 1", "&k 1"),
  2,
);
const members = fc.oneof(
  joined("{", key, ": ", inline, "}"),
  joined("{", key, "}"),
  joined("{b: [1, 2], ", key, ", c: {d: 1}}"),
  joined("{b: {", key, ": a}}"),
  joined("{<<: {", key, ": a}}"),
  joined("{b: &v ", anyOf("1", "a"), ", *v : a}"),
  joined("\n              ", key, ": 1"),
  joined("\n              ? ", anyOf("a", "=", "on", "1"), "\n              : 1"),
);
const constraint = joined(
  anyOf(
    "        constraints: ",
    "        graders:\n          - type: tool_usage\n            arguments: ",
  ),
  members,
  "\n",
);
const yamlStep = fc.oneof(
  joined("      - input:", gap, inline, lineEnd),
  joined("      - input:", gap, block, lineEnd),
  joined("      - {input:", gap, inline, "}", lineEnd),
  joined("      - input: a\n", constraint),
);

const HEAD = "manifest_version: v1\nname: n\ntarget: t\nscenarios:\n  - name: s\n";
const withDataset = (type) => (rows) => ({
  manifest: `${HEAD}    dataset: {type: ${type}, source: ROWS}\n`,
  rows,
});
const jsonManifest = fc
  .tuple(jsonText, anyOf("", "\n", "\n  ", "\n\t"))
  .map(
    ([input, space]) =>
      `{${space}"manifest_version":"v1","name":"n","target":"t",${space}"scenarios":[{"name":"s","steps":[{"input":${input}}]}]}`,
  );

/** Each gives a manifest's text and, if it has a dataset, the `rows` of the file that stands for ROWS in it. */
export const oddManifests = {
  csv: saved(csv).map(withDataset("csv")),
  jsonl: saved(jsonl).map(withDataset("jsonl")),
  yaml: saved(joined(HEAD, "    steps:\n", yamlStep, textOf(yamlStep, 1))).map((manifest) => ({
    manifest,
  })),
  json: saved(jsonManifest).map((manifest) => ({ manifest })),
};
