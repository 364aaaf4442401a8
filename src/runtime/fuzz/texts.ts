import fc from "fast-check";
import { weighted } from "../../core/weighted.js";
import { tableText, type TextClass, textFrom } from "../../text/generate.js";

export const word = fc.constantFrom(
  "order",
  "Order",
  "refund",
  "A100",
  "42",
  "is",
  "yes",
  "the answer",
  "x",
);

/** Never empty. */
export function textOf(classes: TextClass[]): fc.Arbitrary<string> {
  return weighted([3, textFrom(word, classes, 1)], [1, tableText]);
}

const BUFFER_SIZES = [
  100, 128, 256, 512, 1000, 1024, 2048, 4096, 8192, 10_000, 16_384, 32_768, 65_536,
];

const offset = fc.oneof(fc.integer({ min: -8, max: 8 }), fc.integer({ min: -99, max: 40 }));

/** Near a size at which buffers end; or anywhere, evenly by order of magnitude. */
export const length = fc.noBias(
  fc.oneof(
    {
      weight: 2,
      arbitrary: fc
        .tuple(fc.constantFrom(...BUFFER_SIZES), offset)
        .map(([size, off]) => size + off),
    },
    fc.integer({ min: 400, max: 1600 }).map((exponent) => Math.round(2 ** (exponent / 100))),
  ),
);
