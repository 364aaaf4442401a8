import t from "tap";
import { buildReport } from "../../src/core/build-report.js";
import { toSettings } from "../../src/core/settings.js";
import { unfinishedRepetition } from "../../src/core/repetition.js";
import { redactorFor } from "../../src/secrets/redact.js";

t.test(
  "the name and the protocol version that a target gives are masked like its other words",
  async (t) => {
    const key = "envkey-1a2b3c4d";
    const options = { target: "runtime", role: "runtime", env: { API_KEY: key } };
    const settings = toSettings("suite", options);
    const { draft } = buildReport({
      ...{
        settings,
        options,
        allChecks: [],
        selection: { checks: [], required: "strict" },
        startedAt: new Date(),
      },
      repetitions: [{ ...unfinishedRepetition(), target: { name: key, protocolVersion: key } }],
      redact: redactorFor(settings),
    });
    t.same([draft.label, draft.protocol_version], ["[redacted]", "[redacted]"]);
  },
);
