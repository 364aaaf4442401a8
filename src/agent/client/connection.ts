import type { Socket } from "node:net";
import { buildConnector, Client, type Dispatcher } from "undici";

/** Gateways add cookies and policies that pass the usual 16 KiB. */
const HEAD_BYTES = 256 * 1024;
const INTERIM_RESPONSES = /^(?:HTTP\/1\.\d 1(?!01)\d\d[^]*?\r?\n\r?\n)+/;
const INTERIM_START = /^HTTP\/1\.\d 1(?!01)\d\d/;
const STATUS_END = "HTTP/1.1 200".length;

const connect = buildConnector({ timeout: 0 });

/** One socket at a time to a server. If the server closes it, the next request opens another. It has no deadlines. */
export class Connection {
  /** From the status line of the latest response, which undici does not pass on. */
  httpVersion: string | undefined;
  /** Whether the latest request went over a socket that had carried another. */
  isReused = false;
  private readonly client: Client;
  /** What has come of a response whose final status is not yet known. */
  private opening: string | undefined;

  constructor(origin: string) {
    this.client = new Client(origin, {
      headersTimeout: 0,
      bodyTimeout: 0,
      maxHeaderSize: HEAD_BYTES,
      connect: (options, callback) => {
        this.isReused = false;
        connect(options, (...outcome) => {
          if (outcome[1]) this.dropInterimResponses(outcome[1]);
          callback(...outcome);
        });
      },
    });
  }

  request(options: Dispatcher.RequestOptions): Promise<Dispatcher.ResponseData> {
    this.isReused = this.httpVersion !== undefined;
    this.opening = "";
    return this.client.request(options);
  }

  close(): void {
    void this.client.destroy();
  }

  /** undici fails on a 100 Continue that it did not ask for, though a client has to accept one (RFC 9110 §15.2). */
  private dropInterimResponses(socket: Socket): void {
    const push = socket.push.bind(socket);
    socket.push = (chunk: Buffer | null) => {
      if (chunk === null || this.opening === undefined) return push(chunk);
      const text = (this.opening + chunk.toString("latin1")).replace(INTERIM_RESPONSES, "");
      const isUndecided = text.length < STATUS_END || (INTERIM_START.test(text) && text.length < HEAD_BYTES);
      this.opening = isUndecided ? text : undefined;
      if (isUndecided) return true;
      this.httpVersion = /^HTTP\/(\d\.\d)/.exec(text)?.[1];
      return push(Buffer.from(text, "latin1"));
    };
  }
}
