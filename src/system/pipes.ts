import { execFileSync } from "node:child_process";
import { closeSync, constants, openSync } from "node:fs";
import { Socket } from "node:net";

/**
 * Leaves a process behind that has three new pipes as its descriptors 3, 4 and 5, and prints its
 * id.
 */
const HOLD_PIPES = ": | { : | { : | { sleep 60 >/dev/null 2>&1 & echo $!; } 5<&0; } 4<&0; } 3<&0";

/**
 * Real pipes, on Linux. Node gives a child sockets, which Linux cannot open as /dev/stdin or
 * /dev/stderr, and it has no pipe(2). Named pipes would not do: opening one blocks for good once
 * its writer has closed it. `theirs` are the descriptors for a child's stdin, stdout and stderr.
 * The caller closes them once the child has them.
 */
export function openPipes() {
  const printed = execFileSync("/bin/sh", ["-c", HOLD_PIPES], { encoding: "utf8", stdio: "pipe" });
  const holder = Number.parseInt(printed);
  const opened: number[] = [];
  const open = (pipe: number, flags: number) => {
    const fd = openSync(`/proc/${holder}/fd/${pipe}`, flags);
    opened.push(fd);
    return fd;
  };
  try {
    const { O_RDONLY, O_WRONLY } = constants;
    const theirs = [open(3, O_RDONLY), open(4, O_WRONLY), open(5, O_WRONLY)];
    // All are opened before any socket owns one, so that a failure leaves only descriptors to
    // close.
    const input = open(3, O_WRONLY);
    const output = open(4, O_RDONLY);
    const errors = open(5, O_RDONLY);
    const stdin = new Socket({ fd: input, readable: false });
    const stdout = new Socket({ fd: output, writable: false });
    const stderr = new Socket({ fd: errors, writable: false });
    return { theirs, ours: { stdin, stdout, stderr } };
  } catch (error) {
    opened.forEach(closeSync);
    throw error;
  } finally {
    process.kill(holder, "SIGKILL");
  }
}
