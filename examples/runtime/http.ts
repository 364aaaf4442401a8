import { urlToHttpOptions } from "node:url";
import { createParser } from "eventsource-parser";
import { Client, type Dispatcher } from "undici";
import { Failure } from "./failure.js";
import { quote } from "./json.js";
import { MAX_MESSAGE_LENGTH, type Transport } from "./transport.js";

const HEADERS = {
  "Content-Type": "application/json",
  Accept: "application/json, text/event-stream",
};

type Response = Dispatcher.ResponseData;

export function connectHttp(url: URL): Transport {
  let connection: Client | undefined;
  let messages: AsyncGenerator<string, void> | undefined;
  return {
    send(request) {
      // The last reply's event stream may still be open.
      void connection?.destroy();
      // One connection per call, because a server may drop an idle one just as it is reused.
      // undici's own timers are off: they restart with each byte, and the call has a deadline
      // already.
      connection = new Client(url.origin, { connectTimeout: 0, headersTimeout: 0, bodyTimeout: 0 });
      messages = readMessages(post(connection, url, request));
    },
    async receive() {
      const message = await messages?.next();
      if (message && !message.done) return message.value;
      throw new Failure("transport_error", "the HTTP response ended without a reply");
    },
    async close() {
      await connection?.destroy();
    },
  };
}

function post(connection: Client, url: URL, body: string): Promise<Response> {
  return connection.request({
    method: "POST",
    path: url.pathname + url.search,
    headers: { ...HEADERS, ...credentialsIn(url) },
    body,
    reset: true,
  });
}

/** undici does not read the user and the password of a URL. */
function credentialsIn(url: URL): { Authorization?: string } {
  const { auth } = urlToHttpOptions(url);
  return auth ? { Authorization: `Basic ${Buffer.from(auth).toString("base64")}` } : {};
}

async function* readMessages(pending: Promise<Response>): AsyncGenerator<string, void> {
  const response = await pending;
  if (response.statusCode !== 200) {
    throw new Failure("transport_error", `HTTP status ${response.statusCode}`);
  }
  const [contentType] = [response.headers["content-type"]].flat();
  const mediaType = contentType?.split(";")[0]?.trim().toLowerCase();
  if (mediaType === "text/event-stream") yield* readEvents(decode(response));
  else if (mediaType === "application/json") yield await readBody(decode(response));
  else throw new Failure("protocol_error", `the Content-Type is ${quote(mediaType)}`);
}

/** TextDecoder drops the BOM that an event stream may start with. */
async function* decode({ body }: Response): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  for await (const bytes of body as AsyncIterable<Buffer>) {
    yield decoder.decode(bytes, { stream: true });
  }
}

async function readBody(texts: AsyncIterable<string>): Promise<string> {
  let body = "";
  for await (const text of texts) {
    body += text;
    if (body.length > MAX_MESSAGE_LENGTH) {
      throw new Failure("protocol_error", "the HTTP body is too long");
    }
  }
  return body;
}

async function* readEvents(texts: AsyncIterable<string>): AsyncGenerator<string> {
  const events: string[] = [];
  const parser = createParser({
    maxBufferSize: MAX_MESSAGE_LENGTH,
    onEvent: ({ data }) => events.push(data),
    onError({ type }) {
      if (type === "max-buffer-size-exceeded") {
        throw new Failure("protocol_error", "an SSE event is too long");
      }
    },
  });
  // The parser holds a final CR back until it sees whether LF follows, and with it the reply. So it
  // gets LF only.
  let afterCr = false;
  for await (const text of texts) {
    const rest = afterCr && text.startsWith("\n") ? text.slice(1) : text;
    afterCr = text.endsWith("\r");
    parser.feed(rest.replace(/\r\n?/g, "\n"));
    yield* events.splice(0);
  }
}
