import { writeFileSync } from "node:fs";
import { generatedFiles } from "./files.js";
import { vectorFiles } from "./vectors/files.js";

for (const [path, text] of Object.entries({ ...generatedFiles, ...(await vectorFiles()) })) {
  writeFileSync(path, text);
}
