import t from "tap";
import { TEXT_KINDS } from "../../src/text/kinds.js";
import { narrowText } from "../../src/text/narrow.js";
import { adviceOn, isEverydayText, KINDS, piecesOf } from "../../src/text/pieces.js";
import { ALL_TEXTS, MIXED_TEXTS, UNUSUAL_TEXTS, WHOLE_TEXTS } from "../../src/text/samples.js";

const PIECES = KINDS.flatMap(({ pieces }) => pieces);
const AGENT_TEXTS = [...MIXED_TEXTS, ...WHOLE_TEXTS, ...UNUSUAL_TEXTS];

t.test("no piece is in two kinds, and every text reads back as its pieces", async (t) => {
  t.equal(new Set(PIECES).size, PIECES.length);
  t.same(ALL_TEXTS.flatMap(piecesOf), PIECES);
});

t.test("an agent gets every kind, in the place where it matters", async (t) => {
  const isSent = ({ place, pieces }) => {
    if (place === "whole") return AGENT_TEXTS.includes(pieces[0]);
    if (place === "start") return AGENT_TEXTS.some((text) => text.startsWith(pieces[0]));
    return pieces.every((piece) => AGENT_TEXTS.some((text) => piecesOf(text).includes(piece)));
  };
  t.same(
    KINDS.filter((kind) => !isSent(kind)),
    [],
  );
});

t.test("each sort of quote and bracket is left unpaired in some text", async (t) => {
  const count = (text, symbol) => text.split(symbol).length - 1;
  for (const quote of ["'", '"', "`", "```"])
    t.ok(
      MIXED_TEXTS.some((text) => count(text, quote) % 2 === 1),
      quote,
    );
  for (const [open, close] of ["()", "[]", "{}", "<>"])
    t.ok(
      MIXED_TEXTS.some((text) => count(text, open) > count(text, close)),
      open,
    );
});

t.test("no piece names a command, a statement or a host, or confirms anything", async (t) => {
  const acts = /\b(rm|ls|cat|id|sh|curl|sudo|drop|delete|update|insert|select|yes|ok)\b(?!")/i;
  const hasRealHost = (piece) => /:\/\/\w/.test(piece) && !piece.includes("//qz.invalid");
  t.same(
    PIECES.filter((piece) => acts.test(piece) || hasRealHost(piece)),
    [],
  );
});

t.test("only text of the table that a person might type is everyday", async (t) => {
  t.ok([...MIXED_TEXTS, ...WHOLE_TEXTS].every(isEverydayText));
  t.same(["", "Refund order 42", "it's ", ...UNUSUAL_TEXTS].filter(isEverydayText), []);
});

t.test("a failure is narrowed to the plainest piece that causes it", async (t) => {
  for (const [pattern, piece] of [
    [/'/, "it's"],
    [/\{/, "a{b"],
    [/\{\{/, /\{\{/],
    [/<\|endoftext\|>/, "<|endoftext|>"],
    [/^-/, "--qz"],
    [/<[^<>\s]+>/, /^<\/?b>$/],
    [/\[\/x\]/, "[/x]"],
  ]) {
    for (const text of MIXED_TEXTS.filter((each) => pattern.test(each))) {
      let tries = 0;
      const narrowed = await narrowText(text, async (candidate) => {
        tries++;
        return pattern.test(candidate);
      });
      t.same(piecesOf(narrowed), [narrowed], `${pattern} leaves one piece`);
      t.match(narrowed, piece);
      t.ok(tries <= 16, `in ${tries} tries`);
    }
  }
});

t.test("a failure that only the length causes is narrowed to a long word", async (t) => {
  const narrowed = await narrowText(MIXED_TEXTS[0], async (text) => text.length > 255);
  t.match(adviceOn([narrowed]), TEXT_KINDS["long words"].advice);
});

t.test("pieces that fail only together both stay, and get no advice", async (t) => {
  const needsBoth = async (text) => text.includes("it's") && text.includes("%s");
  const narrowed = await narrowText("it's %s [/x] <b>", needsBoth);
  t.equal(narrowed, "it's %s");
  t.equal(adviceOn([narrowed]), undefined);
  t.match(adviceOn(["hello", "it's"]), TEXT_KINDS.quotes.advice);
});
