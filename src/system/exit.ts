export interface Exit {
  code: number | null;
  signal: string | null;
}

export function describeExit({ code, signal }: Exit): string {
  return signal === null ? `exited with status ${code ?? "unknown"}` : `was killed by ${signal}`;
}
