import { UNKNOWN_METHOD } from "../../src/agent/case/messages.js";
import type { Cases } from "../../src/agent/check.js";
import { describe, replyTo } from "../../src/agent/record/calls.js";
import { jsonRpc, strict } from "../../src/core/check.js";
import { RESET, STEP } from "../../src/protocol/ecp.js";
import { called, check, eachCall, heldIf, wentOnAfter } from "./judging.js";

export const notifications: Cases = ({ notification, input }) => [
  [notification(RESET, {})],
  [notification(UNKNOWN_METHOD, {})],
  [notification(STEP, { input })],
];

export const responses: Cases = ({ json, id }) => [
  [json({ jsonrpc: "2.0", id: id(), result: true })],
  [json({ jsonrpc: "2.0", id: id(), error: { code: -32601, message: "Method not found" } })],
];

export const notificationChecks = [
  check({
    id: "notification/no-reply",
    rule: strict(
      jsonRpc("4.1"),
      "A notification, which has no id, is never answered, even if it fails.",
    ),
    fix: 'Send no reply to a valid request that has no "id" member: neither a result nor an error, even for an unknown method or bad params.',
    // A crash on bad params belongs to params/some-reply.
    trigger: called(({ kind, params }) => kind === "notification" && params === "good"),
    judge: eachCall(
      ({ kind, owes }) => kind === "notification" && owes === "nothing",
      (call, record) => {
        const text = replyTo(call)?.frame.text;
        if (text === undefined) return heldIf(wentOnAfter(call.exchange, record));
        const advice =
          record.transport === "http" ? "Answer the POST with 202 and an empty body." : undefined;
        const expected = `no reply to ${describe(call.exchange)}`;
        return {
          cause: "extra-reply",
          expected,
          actual: "a reply to the notification",
          offending: text,
          advice,
        };
      },
    ),
    cases: (send) => [...notifications(send), [send.notification(STEP, {})]],
  }),
];
