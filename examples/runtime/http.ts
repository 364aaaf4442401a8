import http, { type ClientRequest, type IncomingMessage } from "node:http";
import https from "node:https";
import { createParser } from "eventsource-parser";
import { Failure } from "./failure.js";
import { quote } from "./json.js";
import { MAX_MESSAGE_LENGTH, type Transport } from "./transport.js";

const HEADERS = {
  "Content-Type": "application/json",
  Accept: "application/json, text/event-stream",
};

export function connectHttp(url: URL): Transport {
  let post: ClientRequest | undefined;
  let messages: AsyncGenerator<string, void> | undefined;
  return {
    send(request) {
      // The last reply's event stream may still be open.
      post?.destroy();
      // One connection per call, because a server may drop an idle one just as it is reused.
      post = (url.protocol === "https:" ? https : http).request(url, {
        method: "POST",
        headers: HEADERS,
        agent: false,
      });
      messages = readMessages(post.end(request));
    },
    async receive() {
      const message = await messages?.next();
      if (message && !message.done) return message.value;
      throw new Failure("transport_error", "the HTTP response ended without a reply");
    },
    close() {
      post?.destroy();
      return Promise.resolve();
    },
  };
}

async function* readMessages(post: ClientRequest): AsyncGenerator<string, void> {
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    post.on("response", resolve).on("error", reject);
  });
  if (response.statusCode !== 200)
    throw new Failure("transport_error", `HTTP status ${quote(response.statusCode)}`);
  const mediaType = response.headers["content-type"]?.split(";")[0]?.trim().toLowerCase();
  if (mediaType === "text/event-stream") yield* readEvents(decode(response));
  else if (mediaType === "application/json") yield await readBody(decode(response));
  else throw new Failure("protocol_error", `the Content-Type is ${quote(mediaType)}`);
}

/** TextDecoder drops the BOM that an event stream may start with. */
async function* decode(response: AsyncIterable<Buffer>): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  for await (const bytes of response) yield decoder.decode(bytes, { stream: true });
}

async function readBody(texts: AsyncIterable<string>): Promise<string> {
  let body = "";
  for await (const text of texts) {
    body += text;
    if (body.length > MAX_MESSAGE_LENGTH)
      throw new Failure("protocol_error", "the HTTP body is too long");
  }
  return body;
}

async function* readEvents(texts: AsyncIterable<string>): AsyncGenerator<string> {
  const events: string[] = [];
  const parser = createParser({
    maxBufferSize: MAX_MESSAGE_LENGTH,
    onEvent: ({ data }) => events.push(data),
    onError({ type }) {
      if (type === "max-buffer-size-exceeded")
        throw new Failure("protocol_error", "an SSE event is too long");
    },
  });
  // The parser holds a final CR back until it sees whether LF follows, and with it the reply. So it gets LF only.
  let afterCr = false;
  for await (const text of texts) {
    const rest = afterCr && text.startsWith("\n") ? text.slice(1) : text;
    afterCr = text.endsWith("\r");
    parser.feed(rest.replace(/\r\n?/g, "\n"));
    yield* events.splice(0);
  }
}
