import { setTimeout as sleep } from "node:timers/promises";

const RESULT = /"result":\{"status":"done","public_output":"(\\.|[^"\\])*"\}/;
const replacing = (pattern, to) => (reply) => ({ reply: reply.replace(pattern, to) });
const adding = (members) => replacing('"status":"done"', `"status":"done",${members}`);
const erring = (error) => replacing(RESULT, `"error":${JSON.stringify(error)}`);

/** What test/agent/chance-agent.ts may do in place of a step's reply, and the check that it breaks, if any. */
export const SLIPS: Record<string, { breaks?: string; only?: string; play }> = {
  "arguments-as-text": {
    breaks: "step/tool-calls",
    play: adding('"tool_calls":[{"name":"a","arguments":"{}"}]'),
  },
  "bad-status": { breaks: "step/status", play: replacing('"status":"done"', '"status":"ok"') },
  "logs-as-list": { breaks: "step/text-fields", play: adding('"logs":["one"]') },
  "negative-count": { breaks: "step/usage", play: adding('"usage":{"total_tokens":-1}') },
  nan: { breaks: "json/valid-reply", play: adding('"score":NaN') },
  "no-jsonrpc": { breaks: "jsonrpc/version-member", play: replacing('"jsonrpc":"2.0",', "") },
  "null-error": {
    breaks: "jsonrpc/result-or-error",
    play: replacing('"result":{"st', '"error":null,"result":{"st'),
  },
  "error-without-message": { breaks: "jsonrpc/error-object", play: erring({ code: -32000 }) },
  "not-found": {
    breaks: "jsonrpc/valid-call",
    play: erring({ code: -32601, message: "Method not found" }),
  },
  "wrong-id": {
    breaks: "jsonrpc/same-id",
    play: replacing(/"id":("(\\.|[^"\\])*"|[^,]*)/, '"id":"another"'),
  },
  "null-id": {
    breaks: "jsonrpc/same-id",
    play: replacing(/"id":("(\\.|[^"\\])*"|[^,]*)/, '"id":null'),
  },
  "id-of-initialize": {
    breaks: "jsonrpc/same-id",
    play: replacing(/"id":("(\\.|[^"\\])*"|[^,]*)/, '"id":1'),
  },
  crash: { breaks: "session/stays-alive", play: () => process.exit(1) },
  unanswered: { breaks: "jsonrpc/reply", play: () => ({}) },
  "stray-print": {
    breaks: "stdio/only-replies",
    only: "stdio",
    play: (reply) => ({ reply: `thinking\n${reply}` }),
  },
  twice: {
    breaks: "jsonrpc/one-reply",
    only: "stdio",
    play: (reply) => ({ reply: `${reply}\n${reply}` }),
  },
  "as-text": {
    breaks: "http/content-type",
    only: "http",
    play: (reply) => ({ reply, type: "text/plain" }),
  },
  "status-500": {
    breaks: "http/result-status",
    only: "http",
    play: (reply) => ({ reply, status: 500 }),
  },
  "provider-error": { play: erring({ code: -32000, message: "upstream overloaded" }) },
  raises: { play: erring({ code: -32603, message: "KeyError: 'turn 3'" }) },
  slow: { play: (reply) => sleep(1500, { reply }) },
};
