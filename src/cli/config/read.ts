import { dirname, isAbsolute, join } from "node:path";
import { isMap, isScalar, LineCounter, type Node, type Pair, parseDocument, visit } from "yaml";
import { checkArgument, closestName } from "../../core/arguments.js";
import { preview } from "../../protocol/json.js";
import { UsageError } from "../../system/errors.js";
import { explained, hintOnSpaces, readYamlText } from "../../system/read-file.js";
import { listed, PAIR_FLAGS, type PairFlag, type RunFlags } from "../run-flags.js";
import {
  CONFIG_KEYS,
  type ConfigOptions,
  FLAGS_ONLY,
  VERSION_KEY,
  versionSchema,
} from "./schema.js";

const PATHS = ["manifest", "baseline", "cwd", "out", "jsonOut"] as const;

interface Entry {
  key: string;
  value: unknown;
  /** The file and the line. */
  place: string;
}

/**
 * The flags that a config file stands for. Throws a UsageError that names the line of a mistake.
 */
export function readConfig(file: string): Partial<RunFlags> {
  const options: Record<string, unknown> = {};
  for (const entry of entriesOf(file)) {
    if (entry.key === VERSION_KEY) {
      checkArgument(`${entry.place}: ${entry.key}`, versionSchema, entry.value);
      continue;
    }
    options[checkedOption(entry)] = entry.value;
    if (options.json && options.tap) {
      throw new UsageError(`${entry.place}: json and tap cannot both be true`);
    }
  }
  return toFlags(options, dirname(file));
}

function entriesOf(file: string): Entry[] {
  const text = readYamlText(file);
  const lineCounter = new LineCounter();
  // A pretty error quotes its line, which may hold a secret.
  const document = parseDocument(text, { lineCounter, prettyErrors: false });
  const placeAt = (offset: number) => `${file}, line ${lineCounter.linePos(offset).line}`;
  const malformedAt = (offset: number, why: string) =>
    new UsageError(`${placeAt(offset)}: ${why}${hintOnSpaces(text)}`);

  const problem = document.errors[0] ?? document.warnings[0];
  if (problem) throw malformedAt(problem.pos[0], problem.message);
  const { contents } = document;
  if (contents === null || (isScalar(contents) && contents.value === null)) return [];
  if (!isMap(contents)) {
    throw malformedAt(contents.range[0], 'the file needs lines like "target: python agent.py"');
  }

  return contents.items.map((pair: Pair<Node, Node | null>) => {
    const key = String(pair.key);
    const place = placeAt(pair.key.range?.[0] ?? 0);
    if (holdsPairs(key)) keepAsWritten(pair.value);
    const value = explained(place, key, (): unknown => pair.value?.toJS(document) ?? null);
    return { key, value, place };
  });
}

function holdsPairs(key: string): boolean {
  return (CONFIG_KEYS.get(key)?.option ?? "") in PAIR_FLAGS;
}

/** A variable or a header is text, so `1.10` and `007` must not become other numbers. */
function keepAsWritten(node: Node | null): void {
  visit(node, {
    Scalar(_, scalar) {
      if (scalar.value !== null) scalar.value = scalar.source;
    },
  });
}

/** Returns the name that the entry's flag has in the code. */
function checkedOption({ key, value, place }: Entry): string {
  if (FLAGS_ONLY.includes(key)) {
    throw new UsageError(`${place}: ${key} cannot be set in this file; give --${key} as a flag`);
  }
  const known = CONFIG_KEYS.get(key);
  if (!known) throw new UsageError(`${place}: unknown key ${preview(key)}; ${adviceOn(key)}`);

  if (holdsPairs(key)) {
    // The value may be a secret, so it is not repeated.
    const { example } = PAIR_FLAGS[known.option as PairFlag];
    if (!known.schema.safeParse(value).success) {
      throw new UsageError(`${place}: ${key} needs names with values, or a list like ${example}`);
    }
  } else {
    checkArgument(`${place}: ${key}`, known.schema, value);
  }
  return known.option;
}

function adviceOn(unknownKey: string): string {
  const keys = [...CONFIG_KEYS.keys()];
  const meant = closestName(unknownKey, keys);
  return meant ? `did you mean ${meant}?` : `the keys are ${keys.join(", ")}`;
}

function toFlags(options: ConfigOptions, folder: string): Partial<RunFlags> {
  const { header, headerEnv, env, only, skip, ...rest } = options;
  const flags: Partial<RunFlags> = rest;
  if (header) flags.header = pairTexts(header, "header");
  if (headerEnv) flags.headerEnv = pairTexts(headerEnv, "headerEnv");
  if (env) flags.env = pairTexts(env, "env");
  if (only) flags.only = patternsIn(only);
  if (skip) flags.skip = patternsIn(skip);
  for (const name of PATHS) {
    const path = flags[name];
    if (path !== undefined && !isAbsolute(path)) flags[name] = join(folder, path);
  }
  return flags;
}

function patternsIn(textOrList: string | string[]): string[] {
  return [textOrList].flat().flatMap((text) => listed(text));
}

function pairTexts(pairs: NonNullable<ConfigOptions[PairFlag]>, flag: PairFlag): string[] {
  const { separator } = PAIR_FLAGS[flag];
  return [pairs].flat().flatMap((item) => {
    if (typeof item === "string") return [item];
    return Object.entries(item).map(([name, value]) => `${name}${separator}${String(value)}`);
  });
}
