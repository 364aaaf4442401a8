import t from "tap";
import { messages } from "../../src/agent/case/messages.js";
import { toRecord } from "../../src/agent/record/build.js";
import { Conversation } from "../../src/agent/record/conversation.js";
import { readFrame } from "../../src/agent/record/frame.js";
import { STEP } from "../../src/protocol/ecp.js";
import { fitsSchema, repliesWithError } from "../../suites/agent/complaints.js";
import { always, called, eachCall, eachReply, resultOf } from "../../suites/agent/judging.js";

/** The record of one step for each answer: the members of its reply, or null for none. */
function recordOf(...answers) {
  const [conversation, send] = [new Conversation("stdio"), messages(0, "hello")];
  answers.forEach((members, at) => {
    conversation.send(send.step(), { at, sentMs: at, isSentinel: false, isCrowded: false });
    if (members)
      conversation.receive(
        readFrame(Buffer.from(JSON.stringify({ jsonrpc: "2.0", id: at, ...members })), at),
      );
    conversation.moveOn();
  });
  return toRecord(conversation.takeNews(), { transport: "stdio", input: "hello" });
}

const error = (code) => ({ error: { code, message: "No" } });

t.test("a judge speaks only of what its rule applies to, and says where", async (t) => {
  const judge = eachReply(resultOf(STEP), fitsSchema("step-result", /^\/status/));
  const verdicts = judge(
    recordOf({ result: { status: "done", logs: 7 } }, error(1), { result: { status: "ok" } }),
  );
  t.equal(verdicts.length, 2);
  t.match(verdicts, [
    { kind: "held" },
    { kind: "violated", at: 2, actual: '"ok"', offending: '"status":"ok"' },
  ]);
});

t.test("an error is held to its code", async (t) => {
  const verdicts = eachCall(always, (call) => repliesWithError(call, [-32601]))(
    recordOf(error(-32601), error(-32000), { result: true }),
  );
  t.same(
    verdicts.map(({ kind }) => kind),
    ["held", "violated", "violated"],
  );
  t.not(verdicts[1].cause, verdicts[2].cause);
});

t.test("a trigger counts as survived only if it was answered", async (t) => {
  t.same(called(always)(recordOf(error(1), null)), [
    { at: 0, countsAsPass: true },
    { at: 1, countsAsPass: false },
  ]);
});
