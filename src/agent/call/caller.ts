import { setImmediate } from "node:timers/promises";
import type { CallView } from "../../report/call.js";
import type { Row } from "../../report/excerpt.js";
import { Incomplete } from "../../system/errors.js";
import { messages } from "../case/messages.js";
import type { Move } from "../case/move.js";
import type { AgentCheck } from "../check.js";
import type { AgentRecord, Exchange } from "../record/record.js";
import { type CallContext, connect, type Connection } from "./connect.js";
import { CallJudge } from "./judge.js";
import { cleanReplyTo, initializeRows, rawRows, replyRows } from "./reply-rows.js";

/** One conversation in which the user chooses each message. Its views are not masked. */
export class Caller {
  private readonly send = messages(1, "");
  private unshownStderrBytes: number;

  private constructor(
    private readonly connection: Connection,
    private readonly judge: Promise<CallJudge>,
    private readonly startedMs: number,
  ) {
    this.unshownStderrBytes = Buffer.byteLength(connection.tree?.stderrTail ?? "");
    connection.tree?.stderr.on("data", (chunk: Buffer) => {
      this.unshownStderrBytes += chunk.length;
    });
  }

  /**
   * Starts the agent, and loads the checks meanwhile. Whoever opens it must `stop` it, and must
   * `initialize` it at once: output that comes before the first message is not put on record.
   */
  static async open(
    context: CallContext,
    loadChecks: () => Promise<readonly AgentCheck[]>,
  ): Promise<Caller> {
    const startedMs = performance.now();
    const connection = await connect(context);
    const judge = loadChecks().then((checks) => new CallJudge(checks, context.settings.required));
    return new Caller(connection, judge, startedMs);
  }

  /** Whether the agent has been initialized, and has not been lost since. */
  get isReady(): boolean {
    const { isOver, conversation } = this.connection.session;
    return !isOver && conversation.history.isInitialized;
  }

  /** Throws Incomplete if no agent is reached. */
  async initialize(): Promise<CallView> {
    const { record, exchange } = await this.play(this.send.initialize());
    if (!this.isReady) {
      const { whyNotReached } = await import("../not-reached.js");
      const why = await whyNotReached(record, this.connection.url);
      if (why !== undefined) throw new Incomplete(why);
    }
    const startMs = performance.now() - this.startedMs;
    return this.viewOf(record, initializeRows(exchange, record.transport, startMs));
  }

  async step(input: string): Promise<CallView & { hasResult: boolean }> {
    // A step that names its place is the user's own, and is owed a reply whatever it holds.
    const { record, exchange } = await this.play({ ...this.send.step(input), where: "call" });
    const hasResult = cleanReplyTo(exchange)?.result !== undefined;
    return { ...(await this.viewOf(record, replyRows(exchange))), hasResult };
  }

  async reset(): Promise<CallView> {
    const { record, exchange } = await this.play(this.send.reset());
    return this.viewOf(record, replyRows(exchange));
  }

  async raw(text: string): Promise<CallView> {
    const { record, exchange } = await this.play(this.send.raw(text));
    return this.viewOf(record, rawRows(exchange));
  }

  /** Closes the agent's input, and gives what it wrote after its last reply. */
  async finish(): Promise<CallView> {
    const { session } = this.connection;
    await session.hangUp("normal");
    return this.viewOf(session.take(true), []);
  }

  async stop(): Promise<void> {
    const { session, tree } = this.connection;
    await Promise.all([session.stop(), tree?.stop()]);
  }

  private async play(move: Move): Promise<{ record: AgentRecord; exchange: Exchange }> {
    const { session } = this.connection;
    await session.play([move], "long");
    // What the agent wrote to stderr before its reply may not have been read yet.
    await setImmediate();
    const record = session.take(true);
    const exchange = record.exchanges.find((each) => each.move === move);
    if (!exchange) throw new Error("A message was given to an agent that is gone.");
    return { record, exchange };
  }

  private async viewOf(record: AgentRecord, rows: Row[]): Promise<CallView> {
    const judge = await this.judge;
    return { rows: [...rows, ...this.takeStderr()], broken: judge.brokenIn(record) };
  }

  private takeStderr(): Row[] {
    const bytes = this.unshownStderrBytes;
    this.unshownStderrBytes = 0;
    if (bytes === 0) return [];
    const tail = Buffer.from(this.connection.tree?.stderrTail ?? "");
    return [{ label: "stderr", text: tail.subarray(-bytes).toString() }];
  }
}
