import { pipeline, type Readable, type Transform } from "node:stream";
import { constants, createBrotliDecompress, createUnzip } from "node:zlib";

export const ACCEPTED_CODINGS = "gzip, deflate, br";

// A body that is empty, or that stops after a flush, is no error here: what it holds is judged.
const unzip = () => createUnzip({ finishFlush: constants.Z_SYNC_FLUSH });
const DECODERS = new Map<string, () => Transform>([
  ["gzip", unzip],
  ["x-gzip", unzip],
  ["deflate", unzip],
  ["br", () => createBrotliDecompress({ finishFlush: constants.BROTLI_OPERATION_FLUSH })],
]);
/** Each decoder holds up to 16 MiB. */
const MOST_CODINGS = 2;

/** The other compressions in IANA's registry. */
const OTHER_CODINGS = ["zstd", "compress", "x-compress", "dcb", "dcz", "exi"];

const namesIn = (header: string) =>
  header.split(",").map((item) => item.replace(/;.*/, "").trim().toLowerCase());

/**
 * Whether a body is in a coding that the request offered, and that cannot be undone here. No header
 * offers all.
 */
export function isUndecodable(contentEncoding: string, acceptEncoding = "*"): boolean {
  const offered = namesIn(acceptEncoding).flatMap((name) => (name === "*" ? OTHER_CODINGS : name));
  return namesIn(contentEncoding).some(
    (name) => name !== "identity" && !DECODERS.has(name) && offered.includes(name),
  );
}

/**
 * Undoes a Content-Encoding as the body is read, so the reader's size limit applies to what comes
 * out. A name that is no known coding is passed over, as HTTP libraries do.
 */
export function decoded(body: Readable, contentEncoding: string): Readable {
  // The coding that was applied last is named last, and is undone first.
  const codings = namesIn(contentEncoding).slice(-MOST_CODINGS).reverse();
  let stream = body;
  for (const name of codings) {
    const decoder = DECODERS.get(name);
    if (decoder) stream = pipeline(stream, decoder(), () => undefined);
  }
  return stream;
}
