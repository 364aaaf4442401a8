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

/**
 * Calls one endpoint. It follows no redirect, uses no proxy, never sends twice, and leaves
 * deadlines to its caller.
 */
export class HttpClient {
  /** That of the first response. */
  httpVersion: string | undefined;
  readonly addsCredentials: boolean;
  /** They go with every request. */
  private readonly ownHeaders: Header[];
  private readonly scheme;
  private readonly singleUse: Agent;

  constructor(
    readonly url: URL,
    userHeaders: Record<string, string>,
  ) {
    const login = loginHeadersFor(url);
    this.ownHeaders = merged([["Host", url.host], ...login], Object.entries(userHeaders));
    this.addsCredentials =
      login.length > 0 || Object.keys(userHeaders).length > 0 || url.search !== "";
    this.scheme = url.protocol === "https:" ? https : http;
    this.singleUse = new this.scheme.Agent({ keepAlive: false });
  }

  /**
   * A connection for several requests. If the server closes it, or it is idle for `idleMs`, the
   * next opens another.
   */
  connect(idleMs?: number): Agent {
    return new this.scheme.Agent({ keepAlive: true, maxSockets: 1, timeout: idleMs });
  }

  /** The caller writes the body to the call's `request`. */
  call(
    { method, query = "", headers, overrides = [], connection, isLenient }: HttpRequest,
    emit: Emit,
  ): HttpCall {
    const { url } = this;
    const all = merged(merged(headers, this.ownHeaders), overrides);
    const request = this.scheme.request(url, {
      agent: connection ?? this.singleUse,
      method,
      path: pathOf(url, query),
      headers: all.flat(),
      insecureHTTPParser: isLenient,
      maxHeaderSize: HEAD_BYTES,
    });
    request.on("response", ({ httpVersion }) => (this.httpVersion ??= httpVersion));
    const acceptEncoding = all.find(([name]) => name.toLowerCase() === "accept-encoding")?.[1];
    return new HttpCall(request, url, acceptEncoding, emit);
  }
}

/** A user name and a password in a URL stand for Basic authentication. */
function loginHeadersFor({ username, password }: URL): Header[] {
  if (!username && !password) return [];
  const credentials = Buffer.from(percentDecoded(`${username}:${password}`));
  return [["Authorization", `Basic ${credentials.toString("base64")}`]];
}

function pathOf({ pathname, search }: URL, query: string): string {
  if (query === "") return pathname + search;
  return search === "" ? `${pathname}?${query}` : `${pathname}${search}&${query}`;
}

/** The later headers replace earlier ones of the same name, whatever its case. */
function merged(earlier: Header[], later: Header[]): Header[] {
  const replaced = later.map(([name]) => name.toLowerCase());
  return [...earlier.filter(([name]) => !replaced.includes(name.toLowerCase())), ...later];
}
