import { unicodeEscape } from "../../../src/protocol/json.js";
import { jsonSchema } from "../json-schema.js";
import { graderVectors } from "./graders.js";
import { replyVectors } from "./replies.js";
import { requestVectors } from "./requests.js";
import { scenarioVectors } from "./scenarios.js";
import { vectorSchemas, VECTORS_VERSION } from "./schemas.js";

/** The vectors and their schemas, by path. */
export async function vectorFiles() {
  const all = {
    replies: await replyVectors(),
    graders: await graderVectors(),
    scenarios: await scenarioVectors(),
    requests: requestVectors(),
  };
  return Object.fromEntries(
    Object.entries(all).flatMap(([name, vectors]) => [
      [`vectors/${name}.json`, fileOf(vectors)],
      [`schema/vectors-${name}.json`, jsonSchema(vectorSchemas[name])],
    ]),
  );
}

/** One member to a line, and all in ASCII, so that a reader's default encoding does not matter. */
function fileOf(vectors) {
  const written = vectors.map((vector) => {
    const members = Object.entries(vector).map(
      ([name, value]) => `      "${name}": ${JSON.stringify(value)}`,
    );
    return `    {\n${members.join(",\n")}\n    }`;
  });
  const text = `{\n  "vectors_version": ${VECTORS_VERSION},\n  "vectors": [\n${written.join(",\n")}\n  ]\n}\n`;
  return text.replace(/[^\n -~]/g, unicodeEscape);
}
