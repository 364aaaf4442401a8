import type { Transport } from "../../protocol/ecp.js";
import type { Exit } from "../../system/exit.js";
import type { Move } from "../case/move.js";
import type { Answer, Frame } from "./frame.js";
import type { Item, Message } from "./message.js";

/**
 * What the judges of an agent see: the exchanges of one case, with each reply paired to its call.
 */
export interface AgentRecord extends Facts {
  exchanges: Exchange[];
  /** The calls and the replies of those exchanges. */
  calls: Call[];
  replies: Reply[];
  ending: Ending | undefined;
  /** Whether replies that are not owed were given ample time too. */
  hasLongWaits: boolean;
  /** Set if a move closed the agent's input. */
  afterClose?: { exited: boolean } | undefined;
  stderr: string;
  exit: Exit | undefined;
}

export interface Facts {
  transport: Transport;
  /** The input of a plain step. */
  input: string;
  /** The silence that the user wants the agent to outlast. */
  idleMs?: number | undefined;
  /** Whether --rate-limit spaces out the requests. */
  isPaced?: boolean;
  /** Whether an HTTP agent is on this machine. */
  isLocal?: boolean;
  /** Whether it also listens beyond 127.0.0.1; undefined if that cannot be told. */
  listensWidely?: boolean | undefined;
  httpVersion?: string | undefined;
}

export interface Exchange {
  /**
   * The move's place among all that this agent was sent. A sentinel shares the place of the move
   * before it.
   */
  at: number;
  move: Move;
  message: Message;
  calls: Call[];
  /** If a rate limit held it back, the time of its last sending. */
  sentMs: number;
  /** A request that was added to learn whether the agent has got past what came before. */
  isSentinel: boolean;
  /** It was in flight together with another move. */
  isCrowded: boolean;
  before: History;
  /**
   * The lines, body or events that came in answer to it, or that answer nothing and came while it
   * was the latest.
   */
  frames: Frame[];
  /** Replies among those that match no call. */
  strays: Answer[];
  /** One error in place of the replies to a batch. */
  refusal?: Reply;
  http?: HttpResponse;
  /** It went over a connection that had carried another request. */
  isReused?: boolean | undefined;
  /**
   * For a move `beside` something that another client left open, if it stayed open: whether the
   * response waited for it.
   */
  isHeldUp?: boolean;
  /** Why the agent's answer to it is missing. */
  loss?: Loss;
}

/** What the agent had been through when a message was sent. */
export interface History {
  /** Messages that named agent/initialize. */
  initializes: number;
  /** One of them gave a result, so the agent may no longer refuse calls as coming too early. */
  isInitialized: boolean;
  /** The last one was plain and gave a result, so a plain step must work. */
  isReady: boolean;
  steps: number;
  wasReset: boolean;
  /** Since the last reset, every step has had everyday text, and nothing has drawn an error. */
  isEveryday: boolean;
}

export interface Call extends Item {
  exchange: Exchange;
  owes: "reply" | "maybe" | "nothing";
  replies: Reply[];
}

export interface Reply extends Answer {
  call: Call;
  frame: Frame;
  /** Set only if it has a result and no error. */
  result: unknown;
  isError: boolean;
  code: unknown;
  /** It may be the answer to another message, and a later reply may show that it was. */
  isAmbiguous?: boolean;
}

export interface HttpResponse {
  atMs: number;
  status: number;
  contentType: string | undefined;
  coding?: string | undefined;
  location?: string | undefined;
  isSse: boolean;
  /** After its Content-Encoding is undone. */
  bodyBytes: number;
  /** Its body was read as far as it had to be. */
  hasEnded?: boolean;
}

export interface Loss {
  cause:
    | "unanswered" // the agent went on, or ended the HTTP response, without it
    | "stalled" // the agent answers nothing any more, or sends more than is read
    | "died"
    | "excused" // the agent stopped after an error that allows it to
    | "abandoned"; // lost along with an earlier message, or to the end of input
  detail: string;
  /** Node's code for the error, if an HTTP connection failed. */
  errorCode?: string | undefined;
  provisional: boolean;
}

/** Why no more can be sent to this agent. */
export interface Ending extends Loss {
  atMs: number;
  /** For `excused`: the exchange whose error excuses it. */
  excuse?: Exchange;
}
