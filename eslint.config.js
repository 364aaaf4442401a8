import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import tseslint from "typescript-eslint";

const SOURCE = ["src/**/*.ts", "suites/**/*.ts", "fault-agents/**/*.ts", "examples/**/*.ts"];

export default defineConfig(
  { ignores: ["dist", ".venv", ".tap", "ecp-reports"] },
  js.configs.recommended,
  tseslint.configs.strict,
  { files: ["**/*.js"], rules: { "no-undef": "off" } },
  {
    files: SOURCE,
    extends: [tseslint.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
      "@typescript-eslint/no-confusing-void-expression": ["error", { ignoreArrowShorthand: true }],
    },
  },
);
