import t from "tap";
import { Vocabulary } from "../../src/agent/fuzz/vocabulary.js";

const replyTo = (input, members) => ({
  call: { members: { params: { input } }, exchange: { message: { text: "" } } },
  members,
  result: members.result,
});
const RECORD = {
  replies: [
    replyTo("hello", {
      result: {
        public_output: "hello! Try /help, or say 'list all'.",
        tool_calls: [{ name: "look_up", arguments: { order: "A100", next: "A101" } }],
      },
    }),
    replyTo("x", { error: { code: -32000, message: "needs mode=fast" } }),
  ],
};

t.test("a stubbed agent's own words are kept, but not echoes or a second id", async (t) => {
  const vocabulary = new Vocabulary(true, ["Refund 25 dollars"]);
  vocabulary.learn(RECORD);
  const isKnown = (word) => vocabulary.words.includes(word);
  const known = ["Refund", "/help", "list all", "look_up", "order", "A100", "mode=fast"];
  t.same(known.filter(isKnown), known);
  t.same(["hello", "A101"].filter(isKnown), []);
});

t.test("an agent with real tools is sent none of its words", async (t) => {
  const vocabulary = new Vocabulary(false, ["Refund 25 dollars"]);
  vocabulary.learn(RECORD);
  t.same(vocabulary.words, []);
});
