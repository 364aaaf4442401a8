import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import tseslint from "typescript-eslint";

const SOURCE = ["src/**/*.ts", "suites/**/*.ts", "fault-agents/**/*.ts", "examples/**/*.ts"];

const layers = (...names) => `(^|/)(${names.join("|")})/`;
const INPUT_AND_OUTPUT = "^(node:(fs|net|https?|child_process|timers)|execa|undici)";

/** What each folder may not import. docs/contributing.md has the picture. */
const FORBIDDEN = {
  "src/protocol": [layers("drivers", "engine", "fuzz", "report", "cli", "suites"), INPUT_AND_OUTPUT],
  "src/drivers": [layers("engine", "fuzz", "report", "cli", "suites")],
  "src/fuzz": [layers("drivers", "report", "cli")],
  "src/engine": [layers("cli")],
  "src/validate": [layers("drivers", "fuzz", "cli", "suites")],
  "src/report": [layers("drivers", "engine", "fuzz", "cli", "suites", "fault-agents"), INPUT_AND_OUTPUT],
  "src/cli": [layers("drivers", "fuzz", "suites")],
  suites: [layers("drivers", "fuzz", "report", "cli"), "/engine/(?!check\\.js)", INPUT_AND_OUTPUT],
  // The player starts once per scenario, so it loads no package.
  "fault-agents": ["^(?!node:|\\.)", "/src/(?!protocol/(json|version)\\.js)", layers("suites")],
  examples: [layers("src", "suites", "fault-agents"), "^ecp-conformance"],
};

export default defineConfig(
  { ignores: ["dist", ".venv", ".tap", "ecp-reports"] },
  js.configs.recommended,
  tseslint.configs.strict,
  { files: ["**/*.{js,cjs}"], rules: { "no-undef": "off" } },
  { files: ["**/*.cjs"], rules: { "@typescript-eslint/no-require-imports": "off" } },
  {
    files: SOURCE,
    extends: [tseslint.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
      "@typescript-eslint/no-confusing-void-expression": [
        "error",
        { ignoreArrowShorthand: true, ignoreVoidReturningFunctions: true },
      ],
    },
  },
  Object.entries(FORBIDDEN).map(([folder, patterns]) => ({
    files: [`${folder}/**/*.ts`],
    rules: {
      "@typescript-eslint/no-restricted-imports": [
        "error",
        { patterns: patterns.map((regex) => ({ regex, allowTypeImports: folder !== "examples" })) },
      ],
    },
  })),
  {
    files: ["src/**/*.ts", "suites/**/*.ts"],
    ignores: ["src/cli/**"],
    rules: {
      "no-console": "error",
      "no-restricted-properties": [
        "error",
        ...["stdout", "stderr", "exit", "exitCode"].map((property) => ({
          object: "process",
          property,
          message: "Only src/cli prints or sets an exit code.",
        })),
      ],
    },
  },
);
