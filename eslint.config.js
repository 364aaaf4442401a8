import { existsSync, readFileSync } from "node:fs";
import { dirname, relative, resolve } from "node:path";
import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import ts from "typescript";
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

/** Selects the quoted path of every kind of import, types included. */
const IMPORT_PATH =
  ":matches(ImportDeclaration, ImportExpression, ExportNamedDeclaration, ExportAllDeclaration, TSImportType) > Literal";

const isRelative = (path) => path.startsWith(".");
const fromRoot = (file) => relative(import.meta.dirname, file);
const importedFile = (importer, path) => resolve(dirname(importer), path.replace(/\.js$/, ".ts"));
const layerOf = (file) => LAYERS.findIndex((layer) => `${fromRoot(file)}/`.startsWith(`${layer}/`));

const oneWayImports = {
  create: (context) => ({
    [IMPORT_PATH](node) {
      if (!isRelative(node.value)) return;
      const from = layerOf(context.filename);
      const to = layerOf(importedFile(context.filename, node.value));
      if (to <= from) return;
      context.report({
        node,
        message: `${LAYERS[from] ?? "This file"} may not import ${LAYERS[to]}.`,
      });
    },
  }),
};

const importsByFile = new Map();

/** The project's files that `file` imports. */
function importsOf(file) {
  if (!importsByFile.has(file)) {
    const source = existsSync(file) ? readFileSync(file, "utf8") : "";
    const paths = ts.preProcessFile(source).importedFiles.map(({ fileName }) => fileName);
    importsByFile.set(
      file,
      paths.filter(isRelative).map((path) => importedFile(file, path)),
    );
  }
  return importsByFile.get(file);
}

/** The shortest chain of imports that leads from one file to another, if there is one. */
function importChain(from, to) {
  const chains = new Map([[from, [from]]]);
  // The loop also visits the entries that it adds.
  for (const [file, chain] of chains) {
    if (file === to) return chain;
    for (const next of importsOf(file)) {
      if (!chains.has(next)) chains.set(next, [...chain, next]);
    }
  }
  return undefined;
}

const noImportCircle = {
  create: (context) => ({
    [IMPORT_PATH](node) {
      if (!isRelative(node.value)) return;
      const chain = importChain(importedFile(context.filename, node.value), context.filename);
      if (!chain) return;
      context.report({
        node,
        message: `This import closes a circle: ${chain.map(fromRoot).join(" > ")}.`,
      });
    },
  }),
};

/** Ways to save a line that cost the reader time. */
const PACKED_SYNTAX = [
  {
    selector: "VariableDeclarator[id.type='ArrayPattern'][init.type='ArrayExpression']",
    message: "Declare one variable at a time.",
  },
  {
    selector: "AssignmentExpression[left.type='ArrayPattern'][right.type='ArrayExpression']",
    message: "Assign one variable at a time.",
  },
  {
    selector: "SpreadElement > :matches(ObjectExpression, ArrayExpression).argument",
    message: "Write the members out in place of spreading a literal.",
  },
  {
    selector:
      "AssignmentExpression:not(ExpressionStatement > *, ForStatement > *, ArrowFunctionExpression > *)",
    message: "Give the assignment a statement of its own.",
  },
];

const PLAIN_CODE = {
  curly: ["error", "multi-line"],
  "max-depth": ["error", 3],
  "max-params": ["error", 4],
  "no-cond-assign": ["error", "always"],
  "no-multi-assign": "error",
  "no-nested-ternary": "error",
  "no-restricted-syntax": ["error", ...PACKED_SYNTAX],
  "no-sequences": ["error", { allowInParentheses: false }],
  "one-var": ["error", "never"],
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
    plugins: { imports: { rules: { "one-way": oneWayImports, "no-circle": noImportCircle } } },
    rules: {
      "imports/one-way": "error",
      "imports/no-circle": "error",
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
      "@typescript-eslint/no-confusing-void-expression": [
        "error",
        { ignoreArrowShorthand: true, ignoreVoidReturningFunctions: true },
      ],
    },
  },
  { files: [...SOURCE, "scripts/**", "bench/**", "eslint.config.js"], rules: PLAIN_CODE },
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
