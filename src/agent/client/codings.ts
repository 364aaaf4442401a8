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

/**
 * Undoes a Content-Encoding as the body is read, so the reader's size limit applies to what comes out. A name that is no
 * known coding is passed over, as HTTP libraries do.
 */
export function decoded(body: Readable, contentEncoding: string | string[] = ""): Readable {
  const names = String(contentEncoding).toLowerCase().split(",").slice(-MOST_CODINGS);
  return names.reduceRight((stream, name) => {
    const decoder = DECODERS.get(name.trim());
    return decoder ? pipeline(stream, decoder(), () => undefined) : stream;
  }, body);
}
