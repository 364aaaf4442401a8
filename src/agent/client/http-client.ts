import http, { type Agent } from "node:http";
import https from "node:https";
import { unescape as percentDecoded } from "node:querystring";
import type { Emit } from "../record/wire-event.js";
import { HttpCall } from "./http-call.js";

/** Gateways add cookies and policies that pass the usual 16 KiB. */
export const HEAD_BYTES = 1024 * 1024;
export const POST_HEADERS = {
  "Content-Type": "application/json",
  Accept: "application/json, text/event-stream",
};

export type Header = [name: string, value: string];

export interface HttpRequest {
  method: string;
  /** Follows the URL's own query. */
  query?: string;
  /** The user's headers replace these, and `overrides` replace both. */
  headers: Header[];
  overrides?: Header[];
  /** With none, the request gets a connection of its own. */
  connection?: Agent | undefined;
  /** Takes a response that is not quite HTTP. */
  isLenient?: boolean;
}

/** Calls one endpoint. It follows no redirect, uses no proxy, never sends twice, and leaves deadlines to its caller. */
export class HttpClient {
  /** That of the first response. */
  httpVersion: string | undefined;
  readonly addsCredentials: boolean;
  private readonly added: Header[];
  private readonly scheme;
  private readonly unshared: Agent;

  constructor(
    readonly url: URL,
    userHeaders: Record<string, string>,
  ) {
    const credentials = Buffer.from(percentDecoded(`${url.username}:${url.password}`)).toString(
      "base64",
    );
    const login: Header[] =
      url.username || url.password ? [["Authorization", `Basic ${credentials}`]] : [];
    this.added = merged([["Host", url.host], ...login], Object.entries(userHeaders));
    this.addsCredentials =
      login.length > 0 || Object.keys(userHeaders).length > 0 || url.search !== "";
    this.scheme = url.protocol === "https:" ? https : http;
    this.unshared = new this.scheme.Agent({ keepAlive: false });
  }

  /** A connection for several requests. If the server closes it, or it is idle for `idleMs`, the next opens another. */
  connect(idleMs?: number): Agent {
    return new this.scheme.Agent({ keepAlive: true, maxSockets: 1, timeout: idleMs });
  }

  /** The caller writes the body to the call's `request`. */
  call(
    { method, query = "", headers, overrides = [], connection, isLenient }: HttpRequest,
    emit: Emit,
  ): HttpCall {
    const { url } = this;
    const all = merged(merged(headers, this.added), overrides);
    const request = this.scheme.request(url, {
      agent: connection ?? this.unshared,
      method,
      path: url.pathname + url.search + (query && (url.search ? "&" : "?") + query),
      headers: all.flat(),
      insecureHTTPParser: isLenient,
      maxHeaderSize: HEAD_BYTES,
    });
    request.on("response", ({ httpVersion }) => (this.httpVersion ??= httpVersion));
    return new HttpCall(
      request,
      url,
      all.find(([name]) => /^accept-encoding$/i.test(name))?.[1],
      emit,
    );
  }
}

/** The later headers replace earlier ones of the same name, whatever its case. */
function merged(earlier: Header[], later: Header[]): Header[] {
  const replaced = later.map(([name]) => name.toLowerCase());
  return [...earlier.filter(([name]) => !replaced.includes(name.toLowerCase())), ...later];
}
