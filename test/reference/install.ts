// Runs ahead of the tests, so that two of them never install at once. If it fails, they say why.
import { installReference, RELEASES } from "../support/reference.js";

try {
  RELEASES.forEach(installReference);
} catch {
  console.error("The reference packages could not be installed, so the tests that need them will not run.");
}
