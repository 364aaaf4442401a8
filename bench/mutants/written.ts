// Mutants that only a baseline's causes and features can show: each makes worse what a check fails already, or takes
// a feature away, so that its checks are skipped. Random mutants seldom do that. These were written by a model.
import { readFileSync } from "node:fs";
import { join } from "node:path";

const EDITS: [title: string, file: string, from: string | RegExp, to: string][] = [
  [
    "aborts on a result that is no object",
    "conformance.py",
    'ValueError("agent/step result must',
    'TypeError("agent/step result must',
  ],
  [
    "takes any type for a text",
    "conformance.py",
    "value is not None and not isinstance(value, str)",
    "False",
  ],
  [
    "aborts on a capability that is no object",
    "conformance.py",
    /ValueError(?=\(\s+f"agent\/initialize capability )/,
    "SystemExit",
  ],
  [
    "has no timeout for an HTTP body",
    "runner.py",
    "raw = resp.read()",
    "resp.fp.raw._sock.settimeout(None); raw = resp.read()",
  ],
  [
    "refuses Application/JSON",
    "runner.py",
    "if not raw:",
    'if not raw or content_type.startswith("App"):',
  ],
  ["cannot read CSV", "manifest.py", "csv.DictReader(f)", 'csv.DictReader(f, dialect="none")'],
  ["refuses --max-duration", "cli.py", '"--max-duration",', '"--budget",'],
];

export function writtenMutantsOf(packageFolder) {
  return EDITS.map(([title, file, from, to]) => {
    const original = readFileSync(join(packageFolder, file), "utf8");
    const source = original.replace(from, to);
    if (source === original) throw new Error(`${file} does not have ${from}`);
    return { name: `${file}: ${title}`, file, source, diff: `-${from}\n+${to}` };
  });
}
