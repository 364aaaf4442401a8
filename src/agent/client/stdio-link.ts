import { shorten } from "../../protocol/json.js";
import { inMebibytes, MESSAGE_BYTES } from "../../protocol/limits.js";
import type { ProcessTree } from "../../system/process-tree.js";
import { pause, within } from "../../system/wait.js";
import { cutAt } from "../case/move.js";
import { isAnswered } from "../record/calls.js";
import { readFrame, spellOut } from "../record/frame.js";
import { watchLines } from "../record/framing.js";
import type { Exchange } from "../record/record.js";
import type { Session } from "../session.js";
import { FLOOD_MESSAGES, type Link, type Pauses } from "./link.js";
import type { Throttle } from "./throttle.js";

/**
 * The exit and the end of stdout arrive in either order, and a descendant can hold one back for
 * good.
 */
const EXIT_LAG_MS = 250;
/**
 * Replies to pipelined requests are held until all have come. Past this the case is given up, with
 * no blame.
 */
const BURST_BYTES = 3 * MESSAGE_BYTES;
const LF = Buffer.from("\n");
const CRLF = Buffer.from("\r\n");

export class StdioLink implements Link {
  /** Passes on what stdout holds after its last newline. */
  private readonly flush: () => void;
  private readonly gone: Promise<void>;
  bytesRead = 0;
  private readLimit = BURST_BYTES;
  private isInputClosed = false;
  private wasAskedToExit = false;

  constructor(
    private readonly tree: ProcessTree,
    private readonly throttle: Throttle,
    private readonly session: Session,
  ) {
    this.flush = watchLines(tree.stdout, "received", (event) => {
      // The rest of a line still explains a silence.
      if (!session.conversation.ending || "partial" in event) session.read(event);
    });
    tree.stdout.on("data", (chunk: Buffer) => this.count(chunk));
    const outputEnded = new Promise((resolve) => tree.stdout.once("close", resolve));
    this.gone = Promise.race([tree.exited, outputEnded]).then(async () => {
      await within(EXIT_LAG_MS, tree.closed);
      this.noteEnd();
    });
  }

  async transmit(burst: Exchange[], { pauseMs }: Pauses): Promise<void> {
    if (await this.throttle.takeTurn(this.session.signal, burst.length)) {
      const sentMs = this.session.now();
      for (const exchange of burst) exchange.sentMs = sentMs;
    }
    this.readLimit = this.bytesRead + BURST_BYTES;
    for (const [index, piece] of piecesOf(burst).entries()) {
      if (index > 0) await pause(pauseMs, this.session.signal);
      this.tree.stdin.write(piece);
    }
    if (burst.at(-1)?.move.close) this.closeInput();
  }

  isWaiting(exchange: Exchange): boolean {
    return !isAnswered(exchange);
  }

  hangUp(waitMs: number): Promise<boolean> {
    this.closeInput();
    return within(waitMs, this.gone, this.session.signal);
  }

  async explainSilence(_: Exchange, waitMs: number): Promise<string> {
    const rest = this.unendedLine();
    if (rest) return `, but stdout has text that no newline ends: ${shorten(spellOut(rest))}`;
    const readBefore = this.bytesRead;
    await this.hangUp(waitMs);
    const slowStart = readBefore === 0 ? "may start more slowly than --timeout, " : "";
    if (this.bytesRead > readBefore) {
      return `. Output came once stdin was closed, so the agent ${slowStart}may not flush stdout, or may read all its input first`;
    }
    if (readBefore > 0) return "";
    return `. Stdout stayed empty, as it does with a start slower than --timeout, no flush after each reply, or a wait for Content-Length headers`;
  }

  status(): ReturnType<Link["status"]> {
    const { stderrTail, exit } = this.tree;
    return { stderr: stderrTail, exit: this.wasAskedToExit ? undefined : exit };
  }

  stop(): Promise<void> {
    return this.tree.stop();
  }

  private closeInput(): void {
    if (this.isInputClosed) return;
    this.isInputClosed = true;
    this.wasAskedToExit = !this.tree.exit;
    this.tree.stdin.end();
  }

  /** Stops reading an agent that writes too much. */
  private count({ length }: Buffer): void {
    const { session } = this;
    const { idle } = session.wire.stdout;
    this.bytesRead += length;
    if (idle.lines > FLOOD_MESSAGES || idle.bytes > MESSAGE_BYTES) {
      const limits = `${FLOOD_MESSAGES} lines or ${inMebibytes(MESSAGE_BYTES)}`;
      session.end("stalled", `more than ${limits} on stdout that answer nothing`);
      this.tree.stdout.pause();
    } else if (this.bytesRead > this.readLimit) {
      session.end("abandoned", "its replies are too large to hold together");
      this.tree.stdout.pause();
    } else {
      session.wake();
    }
  }

  private unendedLine(): Buffer | undefined {
    this.flush();
    return this.session.wire.unendedLine;
  }

  private noteEnd(): void {
    const { session } = this;
    const rest = this.unendedLine();
    // Half a reply is one that the end of input cut short. Any other text is stray output.
    const isStray = rest !== undefined && !rest.toString().startsWith("{");
    if (isStray && this.isInputClosed && !session.conversation.ending) {
      session.conversation.receive(readFrame(rest, session.now()));
    }
    const cause = this.isInputClosed ? "abandoned" : "died";
    session.end(cause, session.wire.describeEnd(this.tree.exit));
  }
}

/** The lines of these messages, cut where their moves say. Each piece is one write. */
function piecesOf(burst: Exchange[]): Buffer[] {
  const lines: Buffer[] = [];
  const cuts: number[] = [];
  let length = 0;
  for (const { move, message } of burst) {
    const lineEnd = move.crlf ? CRLF : LF;
    for (const cut of move.cuts ?? []) cuts.push(length + cut);
    lines.push(message.bytes, lineEnd);
    length += message.bytes.length + lineEnd.length;
  }
  return cutAt(Buffer.concat(lines), cuts);
}
