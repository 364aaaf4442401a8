// A server that speaks only TLS, or only HTTP/2, may just hang up on a request, as a faulty agent does.
import { once } from "node:events";
import { isIP } from "node:net";
import { connect } from "node:tls";
import { within } from "../system/wait.js";
import type { AgentRecord } from "./record/record.js";
import { HTTP_1_ONLY, USE_HTTPS } from "./unreachable.js";

const HANDSHAKE_MS = 3000;

/** Why the first exchange could not reach the agent, if a TLS handshake shows another protocol at its URL. */
export async function whyOtherProtocol(
  url: URL | undefined,
  { exchanges, replies }: AgentRecord,
): Promise<string | undefined> {
  const [first] = exchanges;
  if (!url || !first || replies.length > 0 || first.loss?.cause === "stalled") return undefined;

  // Go, nginx and Tomcat answer plain HTTP on a TLS port with 400.
  const mayBeTls = url.protocol === "http:" && (!first.http || first.http.status === 400);
  if (mayBeTls && (await handshake(url, "http/1.1")) !== "no TLS") {
    return `The agent could not be reached: ${url.host} speaks TLS. ${USE_HTTPS}`;
  }
  const mayBeHttp2 = url.protocol === "https:" && !first.http;
  if (mayBeHttp2 && (await speaksOnlyHttp2(url))) {
    return `The agent could not be reached: ${url.host} offers only HTTP/2. ${HTTP_1_ONLY}`;
  }
  return undefined;
}

async function speaksOnlyHttp2(url: URL): Promise<boolean> {
  if ((await handshake(url, "h2")) !== "agreed") return false;
  return (await handshake(url, "http/1.1")) === "not agreed";
}

/** Offers one protocol by ALPN. Nothing is sent after the handshake, so the certificate need not be trusted. */
async function handshake(url: URL, protocol: string): Promise<"agreed" | "not agreed" | "no TLS"> {
  const host = url.hostname.replace(/^\[|\]$/g, "");
  const socket = connect({
    host,
    port: Number(url.port || (url.protocol === "https:" ? 443 : 80)),
    servername: isIP(host) ? undefined : host,
    ALPNProtocols: [protocol],
    rejectUnauthorized: false,
  });
  const outcome = once(socket, "secureConnect").then(
    () => (socket.alpnProtocol === protocol ? "agreed" : "not agreed"),
    // Only a server that speaks TLS refuses with an alert.
    (error: unknown) => (/\balert\b/.test(String(error)) ? "not agreed" : "no TLS"),
  );
  const isKnown = await within(HANDSHAKE_MS, outcome);
  socket.destroy();
  return isKnown ? outcome : "no TLS";
}
