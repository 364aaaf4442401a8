import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export interface Figure {
  value: number;
  /** What else is worth printing, such as the number of launches. */
  note?: string;
}

export interface Row {
  name: string;
  rounds: number;
  unit?: "s" | "messages/s";
  /** `cli` is the path of a build of this tool's command. */
  work(cli: string): Promise<Figure>;
  yardstick(): Promise<Figure>;
}

/** The folder in which every command runs. */
export const cwd = mkdtempSync(join(tmpdir(), "ecp-bench-"));
process.on("exit", () => rmSync(cwd, { recursive: true }));

/** The exit code shows that the work was really done. */
export async function timed(expectedCode: number, program: string, ...words: string[]) {
  const startedAt = performance.now();
  const [code] = await once(spawn(program, words, { cwd, stdio: "ignore" }), "exit");
  if (code !== expectedCode) throw new Error(`${program} ${words.join(" ")} exited with ${code}`);
  return { value: (performance.now() - startedAt) / 1000 };
}

export function median(figures: Figure[]): Figure {
  return figures.toSorted((a, b) => a.value - b.value)[figures.length >> 1];
}
