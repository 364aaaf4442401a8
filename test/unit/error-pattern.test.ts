import t from "tap";
import { patternOf } from "../../src/agent/record/errors.js";

t.test("messages that differ only in numbers or quoted text are one error", async (t) => {
  for (const [one, other] of [
    ["KeyError: 'A137'", "KeyError: 'no such thing'"],
    ['No order "a b"', 'No order ""'],
    ["Retry in 1.5 s (request req_9fx2)", "Retry in 20 s (request req_k3)"],
    ["KeyError: 'a'", String.raw`KeyError: 'say "it\' is" \\'`],
    ["KeyError: 'a'", `KeyError: "it's"`],
    ["No order 'a'.", "No order 'it's\ngone'."],
    ["No order 'a'.", String.raw`No order 'a\'.`],
    ["It can't find 'a'", "It can't find 'b'"],
  ]) {
    t.equal(patternOf(one), patternOf(other));
  }
  t.not(patternOf("'a' is not 'b'"), patternOf("'a' has no 'b'"));
  t.not(patternOf("KeyError: 'a'"), patternOf("TypeError: 'a'"));
  t.not(patternOf("It can't read, it's gone"), patternOf("It can't write, it's gone"));
});
