import type { RuntimeCheck } from "../../src/runtime/check.js";
import { acceptChecks } from "./accept.js";
import { auditChecks } from "./audit.js";
import { auditSumChecks } from "./audit-sums.js";
import { auditTimeChecks } from "./audit-times.js";
import { budgetChecks } from "./budget.js";
import { capabilityChecks } from "./capabilities.js";
import { crashChecks } from "./crash.js";
import { datasetChecks } from "./datasets.js";
import { degradeChecks } from "./degrade.js";
import { graderChecks } from "./graders.js";
import { handshakeChecks } from "./handshake.js";
import { httpChecks } from "./http.js";
import { interruptChecks } from "./interrupt.js";
import { isolationChecks } from "./isolation.js";
import { llmJudgeChecks } from "./llm-judge.js";
import { manifestChecks } from "./manifest.js";
import { noiseChecks } from "./noise.js";
import { processChecks } from "./process.js";
import { replyChecks } from "./replies.js";
import { reportChecks } from "./report.js";
import { reportEvidenceChecks } from "./report-evidence.js";
import { reportReasonChecks } from "./report-reasons.js";
import { requestChecks } from "./request.js";
import { resetChecks } from "./reset.js";
import { runChecks } from "./run.js";
import { textChecks } from "./text.js";
import { timeoutChecks } from "./timeout.js";

export const runtimeChecks: RuntimeCheck[] = [
  ...requestChecks,
  ...handshakeChecks,
  ...timeoutChecks,
  ...crashChecks,
  ...replyChecks,
  ...noiseChecks,
  ...httpChecks,
  ...acceptChecks,
  ...textChecks,
  ...runChecks,
  ...degradeChecks,
  ...isolationChecks,
  ...resetChecks,
  ...budgetChecks,
  ...graderChecks,
  ...llmJudgeChecks,
  ...manifestChecks,
  ...datasetChecks,
  ...capabilityChecks,
  ...reportChecks,
  ...reportReasonChecks,
  ...reportEvidenceChecks,
  ...auditChecks,
  ...auditSumChecks,
  ...auditTimeChecks,
  ...processChecks,
  ...interruptChecks,
];
