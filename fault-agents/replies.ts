// The replies that many faults give, made of actions.
import { type Action, EVENT_STREAM, head, rewrite, send, write } from "./actions.js";

/** A reply as far as its id. */
export const HALF = '{"jsonrpc":"2.0","id":{id},';
export const sendResult = (json: string, id = "{id}"): Action =>
  send(`{"jsonrpc":"2.0","id":${id},"result":${json}}`);
/** A step's result with these members. */
export const sendDone = (members: string): Action => sendResult(`{"status":"done",${members}}`);
export const sendText = (text: string): Action => sendDone(`"public_output":"${text}"`);
export const sendError = (json: string, id = "{id}"): Action =>
  send(`{"jsonrpc":"2.0","id":${id},"error":${json}}`);
export const fail = (code: number, message: string, id?: string): Action =>
  sendError(JSON.stringify({ code, message }), id);
export const FAILURE = '{"code":-32000,"message":"fault agent: failing on purpose"}';
export const NOT_UNDERSTOOD = fail(-32700, "Parse error", "null");
export const OPEN_STREAM = head(200, EVENT_STREAM);
/** An event stream with exactly this text. */
export const stream = (template: string): Action[] => [OPEN_STREAM, write(template)];
/** The healthy reply, changed as by `rewrite`. */
export const altered = (pattern: RegExp, to: string): Action[] => [rewrite(pattern, to), send()];
/** A response of this media type. */
export const sendAs = (type: string, body?: string): Action[] => [
  head(200, { "Content-Type": type }),
  send(body),
];

/** Gives this result in place of an error. */
export const succeeding = (result: string): Action[] =>
  altered(/"error":.*/, `"result":${result}}`);
export const selecting = (version: string) =>
  succeeding(`{"name":"a","capabilities":{},"protocol_version":"${version}"}`);
