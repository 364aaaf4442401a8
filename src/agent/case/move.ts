/** Text, raw bytes, or a long run that would bloat a saved case if it were written out. */
export type Part = string | { hex: string } | { repeat: string; times: number };

/** One message to an agent, and how it is delivered. */
export interface Move {
  /** The line without its end, or the HTTP body. */
  send: string | Part[];
  /** The next move follows without waiting: in the same write on stdio, at the same time over HTTP. */
  pipelined?: boolean;
  /** Byte offsets at which the write pauses. */
  cuts?: number[];
  /** On stdio, the line ends in CR LF. */
  crlf?: boolean;
  /** On stdio, the input is closed right after. */
  close?: boolean;
  http?: {
    method?: "GET";
    /** These replace the usual headers of the same name. `{origin}` is the target's own origin. */
    headers?: Record<string, string>;
    chunked?: boolean;
  };
}

export interface AgentCase {
  /** The input of a plain step, which must give a result. */
  input: string;
  moves: Move[];
}

export function bytesOf({ send }: Move): Buffer {
  if (typeof send === "string") return Buffer.from(send);
  const toBytes = (part: Part) =>
    typeof part === "string"
      ? Buffer.from(part)
      : "hex" in part
        ? Buffer.from(part.hex, "hex")
        : Buffer.from(part.repeat.repeat(part.times));
  return Buffer.concat(send.map(toBytes));
}

export function cutAt(bytes: Buffer, cuts: readonly number[]): Buffer[] {
  const inside = [...new Set(cuts)].filter((cut) => cut > 0 && cut < bytes.length).sort((a, b) => a - b);
  return [0, ...inside].map((start, index) => bytes.subarray(start, inside[index]));
}

export function headerOf({ http }: Move, name: string): string | undefined {
  return http?.headers && Object.entries(http.headers).find(([key]) => key.toLowerCase() === name)?.[1];
}
