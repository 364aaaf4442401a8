import { existsSync, readFileSync, readlinkSync } from "node:fs";
import { unlessThrown } from "../../protocol/json.js";

const POLL_MS = 50;

/**
 * Calls back when the process that the runtime started has ended. That is often a shell or npx
 * around the proxy, and a runtime that gives up may stop only that, so the proxy gets neither a
 * signal nor the end of its input.
 */
export function whenWrapperEnds(callback: () => void): void {
  const parent = process.ppid;
  const wrapper = outermostWithOurInput(process.pid);
  const timer = setInterval(() => {
    if (process.ppid === parent && (wrapper === process.pid || existsSync(`/proc/${wrapper}`))) {
      return;
    }
    clearInterval(timer);
    callback();
  }, POLL_MS).unref();
}

/**
 * The outermost of the process and its ancestors that share this process's stdin. Only Linux can
 * tell.
 */
function outermostWithOurInput(pid: number): number {
  const inputOf = (id: number | "self") => unlessThrown(() => readlinkSync(`/proc/${id}/fd/0`));
  const parent = Number(
    unlessThrown(() => /^PPid:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]),
  );
  const input = inputOf(parent);
  return input !== undefined && input === inputOf("self") ? outermostWithOurInput(parent) : pid;
}
