import { installReference } from "./reference.js";

/** The bin folder of a reference release. If it cannot be installed, marks the test skipped, or fails under CI. */
export function referenceBin(t, release, library = "") {
  try {
    return installReference(release, library);
  } catch (error) {
    if (process.env.CI) throw error;
    t.pass(`the reference packages ${release}`, {
      skip: `they need python3 with venv and pip: ${error.message.split("\n")[0]}`,
    });
    return undefined;
  }
}
