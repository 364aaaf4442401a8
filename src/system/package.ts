import { createRequire } from "node:module";

const load = createRequire(import.meta.url) as (id: string) => { name: string; version: string };
export const { name: TOOL_NAME, version: TOOL_VERSION } = load("ecp-conformance/package.json");
