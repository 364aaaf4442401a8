// Runs ahead of the tests, so that two of them never install at once. If it fails, they say why.
import { isMainThread, Worker, workerData } from "node:worker_threads";
import { installReference, RELEASES } from "../support/reference.js";

for (const release of isMainThread ? RELEASES : []) {
  new Worker(new URL(import.meta.url), { workerData: release }).on("error", () =>
    console.error(
      `The reference packages ${release} could not be installed, so the tests that need them will not run.`,
    ),
  );
}
if (!isMainThread) installReference(workerData);
