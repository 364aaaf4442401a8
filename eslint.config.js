import { dirname, relative, resolve } from "node:path";
import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import tseslint from "typescript-eslint";

const SOURCE = ["src/**/*.ts", "suites/**/*.ts", "fault-agents/**/*.ts", "examples/**/*.ts"];

/** A folder imports only from those before it, types included. docs/architecture.md says what each is for. */
const LAYERS = [
  "src/protocol",
  "src/text",
  "src/system",
  "src/validate",
  "src/report",
  "src/secrets",
  "src/core",
  "fault-agents",
  "src/agent",
  "src/runtime",
  "src/proxy",
  "suites",
  "src/index.ts",
  "src/cli",
];

const INPUT_AND_OUTPUT = "^(node:(fs|net|https?|child_process|timers))";

/** What a folder may not import besides. */
const FORBIDDEN = {
  "src/protocol": [INPUT_AND_OUTPUT],
  "src/text": [INPUT_AND_OUTPUT],
  "src/report": [INPUT_AND_OUTPUT, "/(system|validate)/"],
  // A fault agent starts often, so it loads no package.
  "fault-agents": ["^(?!node:|\\.)", "/src/(?!protocol/)"],
  suites: [
    INPUT_AND_OUTPUT,
    "/src/(?!protocol/|text/|report/tiers|(core|agent|runtime)/check\\.js|(agent|runtime)/(case|record)/)",
  ],
  examples: ["/(src|suites|fault-agents)/", "^ecp-conformance"],
};

const layerOf = (file) =>
  LAYERS.findIndex((layer) => `${relative(import.meta.dirname, file)}/`.startsWith(`${layer}/`));

const oneWayImports = {
  create: (context) => ({
    ":matches(ImportDeclaration, ImportExpression, ExportNamedDeclaration, ExportAllDeclaration, TSImportType) > Literal"(
      node,
    ) {
      if (!node.value.startsWith(".")) return;
      const from = layerOf(context.filename);
      const to = layerOf(resolve(dirname(context.filename), node.value.replace(/\.js$/, ".ts")));
      if (to > from)
        context.report({
          node,
          message: `${LAYERS[from] ?? "This file"} may not import ${LAYERS[to]}.`,
        });
    },
  }),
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
    plugins: { layers: { rules: { "one-way": oneWayImports } } },
    rules: {
      "layers/one-way": "error",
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
        { patterns: patterns.map((regex) => ({ regex })) },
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
