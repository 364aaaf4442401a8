import { nodeCommand } from "../../support/paths.js";
import { designOf } from "./design.js";

/** The options that test the runtime which has this seed's design, with these changes. */
export function drawnRuntime(seed, changes = {}) {
  const { audit, budget } = designOf(seed, changes);
  const words = [
    nodeCommand("test/runtime/drawn/main", JSON.stringify([seed, changes])),
    "--suite {manifest} --out {report} --call-timeout {timeout}",
    ...(audit === "given-file" || audit === "both" ? ["--record {audit}"] : []),
    ...(budget === "none" ? [] : ["--budget {max-duration}"]),
  ];
  return { target: words.join(" "), ...(audit === "own-file" && { auditGlob: "audit-*.json" }) };
}
