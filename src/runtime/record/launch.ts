import type { JournalEntry } from "../../../fault-agents/journal.js";
import type { JsonObject } from "../../protocol/json.js";
import type { Plan } from "../case/plan.js";

/** A file that the runtime was asked to write. */
export type Written =
  | {
      value: JsonObject;
      /** Why a strict JSON reader would refuse it. */
      flaw?: string | undefined;
    }
  | {
      value?: undefined;
      /** Completes "The file …". */
      problem: string;
    };

/** All that was recorded of one launch of a runtime. Times are in milliseconds since the epoch. */
export interface Launch {
  plan: Plan;
  command: string;
  /** The timeout is long enough for a busy machine. */
  hasLongWaits: boolean;
  timeoutMs: number;
  /** The budget that the runtime was handed, if any. */
  budgetMs: number | undefined;
  manifest: {
    name: string;
    digest: string;
    /** The part of the target that has no local path. */
    target: string;
  };
  startedAt: number;
  endedAt: number;
  /** The longest that this process, which serves the HTTP agents, was kept from running. */
  lagMs: number;
  /** Undefined if the watchdog had to end it. */
  exit: { code: number | null; description: string } | undefined;
  stderr: string;
  /** For a plan that is run twice: how its stdout and its stderr begin. */
  output?: string | undefined;
  report: Written;
  /** Undefined if the runtime was not asked for the file, and none was looked for. */
  audit: Written | undefined;
  journal: JournalEntry[];
  /** The agents that were still running a moment after the runtime ended. */
  survivors: number[];
  /** For a plan that is run twice: the control run. */
  earlier?: Pick<Launch, "report" | "audit" | "output" | "journal"> | undefined;
  /** For a plan with `targetWords` over stdio: how the last agent was started, if any was. */
  agentStart?: AgentStart | undefined;
  /** The plan's signal was sent while the runtime was waiting for its agent. */
  wasInterrupted?: boolean;
  /**
   * The plan has a dataset, a variable or require_capabilities, and the runtime showed that it has
   * no such thing.
   */
  lacksExtension?: boolean;
  /** For a plan with `llmJudge`: what the stand-in was asked. */
  judgeCalls?: JudgeCall[] | undefined;
}

export interface JudgeCall {
  /** The step that it is about, if that can be told. */
  key: string | undefined;
  /** All the text of its messages. */
  text: string;
  /** False if the runtime hung up first. */
  wasAnswered: boolean;
}

export interface AgentStart {
  words: string[];
  /** Whether it had a variable that the runtime was given. */
  hasEnvironment: boolean;
  /** Its working directory, unless that is the runtime's. */
  otherFolder: string | undefined;
}
