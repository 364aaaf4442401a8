// Properties of the code that reads a target's bytes.
import fc from "fast-check";
import t from "tap";
import { Conversation } from "../../src/agent/record/conversation.js";
import { readFrame } from "../../src/agent/record/frame.js";
import { readMessage } from "../../src/agent/record/message.js";
import { cutAt } from "../../src/agent/case/move.js";
import { messages } from "../../src/agent/case/messages.js";
import { StdoutReader } from "../../src/agent/record/stdout.js";
import { shapeOf } from "../../src/protocol/json-shape.js";
import { LineSplitter } from "../../src/protocol/lines.js";
import { SseReader } from "../../src/protocol/sse.js";

const REPLY = '{"jsonrpc":"2.0","id":1,"result":true}';
const TOKENS = [
  REPLY,
  '{"jsonrpc":"2.0",',
  '"id":',
  '"error":',
  "1e999",
  "NaN",
  ...'{}[]",\\1é😀\u2028\ufeff\r\n\n',
];
const SSE_TOKENS = [
  "data:",
  "data: ",
  "data",
  "event: x",
  "id: 1",
  ": note",
  "\n\n",
  "\r\n\r\n",
  "\r\r",
];

const bytesFrom = (tokens) =>
  fc
    .array(
      fc.oneof(
        { weight: 9, arbitrary: fc.constantFrom(...tokens) },
        fc.uint8Array({ maxLength: 3 }),
      ),
      {
        maxLength: 30,
        size: "max",
      },
    )
    .map((pieces) => Buffer.concat(pieces.map((piece) => Buffer.from(piece))));
const cuts = fc.oneof(fc.array(fc.nat(120)), fc.constant([...Array(400).keys()]));
const depthOf = (value) =>
  value && typeof value === "object" ? 1 + Math.max(0, ...Object.values(value).map(depthOf)) : 0;

function holds(name, ...property) {
  t.doesNotThrow(() => fc.assert(fc.property(...property), { seed: 1, numRuns: 1000 }), name);
}
const isSame = (a, b) => JSON.stringify(a) === JSON.stringify(b);
const feed = (reader, bytes, at) => cutAt(bytes, at).flatMap((chunk) => reader.push(chunk, 0));

holds("lines are the same wherever the bytes are cut", bytesFrom(TOKENS), cuts, (bytes, at) => {
  const splitter = new LineSplitter();
  const lines = [...feed(splitter, bytes, at), splitter.takeRest()].map((line) =>
    line.toString("latin1"),
  );
  return isSame(lines, bytes.toString("latin1").split("\n"));
});

holds(
  "a line is refused exactly when it passes the limit",
  bytesFrom(TOKENS),
  cuts,
  (bytes, at) => {
    const splitter = new LineSplitter(40);
    feed(splitter, bytes, at);
    return splitter.overflowed === /[^\n]{41}/.test(bytes.toString("latin1"));
  },
);

holds(
  "the frames of stdout are the same wherever it is cut",
  bytesFrom(TOKENS),
  cuts,
  (bytes, at) => {
    const framesOf = (at) => {
      const conversation = new Conversation("stdio");
      conversation.send(messages(1, "").reset(), {
        at: 0,
        sentMs: 0,
        isSentinel: false,
        isCrowded: false,
      });
      const reader = new StdoutReader(conversation);
      return feed(new LineSplitter(), bytes, at).map((line) => reader.read(line, 0));
    };
    return isSame(framesOf(at), framesOf([]));
  },
);

holds(
  "SSE events are the same wherever the bytes are cut",
  bytesFrom([...TOKENS, ...SSE_TOKENS]),
  cuts,
  (bytes, at) => isSame(feed(new SseReader(), bytes, at), feed(new SseReader(), bytes, [])),
);

holds(
  "SSE gives back the data that was sent, with any line end",
  fc.array(fc.array(fc.constantFrom(REPLY, "a\u2028b", ":é", " x"), { minLength: 1 })),
  fc.constantFrom("\n", "\r", "\r\n"),
  fc.constantFrom("", "\ufeff", ": hello\n"),
  cuts,
  (events, end, opening, at) => {
    const text = events
      .map((lines) => lines.map((line) => `data: ${line}${end}`).join("") + end)
      .join("");
    const read = feed(new SseReader(), Buffer.from(opening + text), at).map(String);
    return isSame(
      read,
      events.map((lines) => lines.join("\n")),
    );
  },
);

holds("only strict JSON in UTF-8 is read as a clean reply", bytesFrom(TOKENS), (inside) => {
  const bytes = Buffer.concat([
    Buffer.from('{"jsonrpc":"2.0","id":1,"result":['),
    inside,
    Buffer.from("]}"),
  ]);
  const isClean = readFrame(bytes, 0).flaw === undefined;
  try {
    JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(bytes));
    return isClean;
  } catch {
    return !isClean;
  }
});

holds("any bytes can be read as a message to an agent", bytesFrom(TOKENS), (bytes) => {
  return readMessage({ send: [{ hex: bytes.toString("hex") }] }, "stdio").items.length > 0;
});

holds("an id keeps all its digits", fc.bigInt(), (id) => {
  const idOf = (number) => readFrame(Buffer.from(`{"id":${number},"result":1}`), 0).answers[0].id;
  return idOf(id).text === String(id) && idOf(id).key !== idOf(id + 1n).key;
});

holds(
  "depth is measured without parsing",
  fc.json(),
  (text) => shapeOf(text).depth === depthOf(JSON.parse(text)),
);
