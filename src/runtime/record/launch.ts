import type { JournalEntry } from "../../../fault-agents/script.js";
import type { JsonObject } from "../../protocol/json.js";
import type { Plan } from "../case/plan.js";

/** A file that the runtime was asked to write. */
export type Written =
  | { value: JsonObject; /** Why a strict JSON reader would refuse it. */ flaw?: string | undefined }
  | { value?: undefined; /** Completes "The file …". */ problem: string };

/** All that was recorded of one launch of a runtime. Times are in milliseconds since the epoch. */
export interface Launch {
  plan: Plan;
  command: string;
  /** The timeout is long enough for a busy machine. */
  hasLongWaits: boolean;
  timeoutMs: number;
  /** The budget that the runtime was handed, if any. */
  budgetMs: number | undefined;
  manifest: { name: string; digest: string; /** The part of the target that has no local path. */ target: string };
  startedAt: number;
  endedAt: number;
  /** The longest that this process, which serves the HTTP agents, was kept from running. */
  lagMs: number;
  /** Undefined if the watchdog had to end it. */
  exit: { code: number | null; description: string } | undefined;
  stderr: string;
  mentionsLegacy: boolean;
  report: Written;
  /** Undefined if the runtime was not asked for the file. */
  audit: Written | undefined;
  journal: JournalEntry[];
  /** The agents that were still running a moment after the runtime ended. */
  survivors: number[];
  /** For a plan that is run twice: what the first run wrote. */
  earlier?: Pick<Launch, "report" | "audit"> | undefined;
}
