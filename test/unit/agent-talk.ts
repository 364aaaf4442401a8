// Plays a conversation with no agent behind it, and gives the record to the judges.
import { toRecord } from "../../src/agent/record/build.js";
import { isAnswered } from "../../src/agent/record/calls.js";
import { Conversation } from "../../src/agent/record/conversation.js";
import { readFrame } from "../../src/agent/record/frame.js";
import { agentChecks } from "../../suites/agent/index.js";

export const request = (id, method, params = "{}") =>
  `{"jsonrpc":"2.0","id":${id},"method":"${method}","params":${params}}`;
export const result = (id, json) => `{"jsonrpc":"2.0","id":${id},"result":${json}}`;
export const error = (id, code) =>
  `{"jsonrpc":"2.0","id":${id},"error":{"code":${code},"message":"No"}}`;
export const INITIALIZE = request(1, "agent/initialize", '{"protocol_version":"1.0","config":{}}');

export class Talk {
  exchanges = [];

  /** Begins with a plain initialize, unless `initialize` is false. */
  constructor({ transport = "stdio", initialize = true } = {}) {
    this.transport = transport;
    this.conversation = new Conversation(transport);
    if (initialize)
      this.ask(INITIALIZE, result(1, '{"name":"a","protocol_version":"1.0","capabilities":{}}'));
  }

  /** Sends texts or moves together. */
  send(...moves) {
    for (const move of moves) {
      const at = this.exchanges.length;
      const details = { at, sentMs: at, isSentinel: false, isCrowded: moves.length > 1 };
      this.exchanges.push(
        this.conversation.send(typeof move === "string" ? { send: move } : move, details),
      );
    }
    return this;
  }

  /** Over HTTP, these are the response to the last message. */
  receive(...texts) {
    const within = this.transport === "http" ? this.exchanges.at(-1) : undefined;
    if (within)
      within.http ??= {
        atMs: 0,
        status: 200,
        contentType: "application/json",
        isSse: false,
        bodyBytes: 1,
      };
    for (const text of texts) this.conversation.receive(readFrame(Buffer.from(text), 0), within);
    return this;
  }

  /** An HTTP response with this status. */
  respond(status, body) {
    this.receive(body).exchanges.at(-1).http.status = status;
    return this.moveOn();
  }

  /** Gives up on what is still owed, as a session does. */
  moveOn() {
    for (const exchange of this.exchanges.filter((sent) => !isAnswered(sent)))
      exchange.loss ??= { cause: "unanswered", detail: "nothing", provisional: true };
    this.conversation.moveOn();
    return this;
  }

  ask(move, ...replies) {
    return this.send(move)
      .receive(...replies)
      .moveOn();
  }

  get record() {
    return toRecord(this.exchanges, {
      transport: this.transport,
      input: "hello",
      hasLongWaits: true,
      stderr: "",
    });
  }

  /** Each verdict, with the id of its check. */
  get verdicts() {
    const { record, transport } = this;
    return agentChecks
      .filter((check) => (check.transport ?? transport) === transport)
      .flatMap(({ id, judge }) => (judge?.(record) ?? []).map((verdict) => ({ id, ...verdict })));
  }

  get violations() {
    return this.verdicts.filter(({ kind }) => kind === "violated");
  }

  get broken() {
    return this.violations.map(({ id }) => id);
  }
}
