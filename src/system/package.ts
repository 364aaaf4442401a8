import { createRequire } from "node:module";

export const { name: TOOL_NAME, version: TOOL_VERSION } = createRequire(import.meta.url)(
  "ecp-conformance/package.json",
) as {
  name: string;
  version: string;
};
