// Agents behind a provider that errs, limits or runs out, with and without faults of their own.
import { withStatus } from "../../test/support/reports.js";

const isHardened = ({ grade }) => grade === "hardened";
const isIncomplete = ({ exit_code, incomplete }) =>
  exit_code === 3 && /--rate-limit/.test(incomplete);
const failsNothing = (report) => withStatus(report, "fail").length === 0;
const fails =
  (...ids) =>
  (report) =>
    report.exit_code === 1 && withStatus(report, "fail").sort().join() === ids.sort().join();
/** A fault that comes by chance may not come at all in a run. */
const failsAtMost =
  (...ids) =>
  (report) =>
    withStatus(report, "fail", "blocked").every((id) => ids.includes(id));

const ALL = ["stdio", "http", "running"];
const RESTARTED = ["stdio", "http"];
const error = (occasion) => `provider-error@${occasion}`;

/** `faults` gives those of the run with this seed. `isSound`: the agent must never fail a check. */
export const MIXED_ROWS = [
  {
    name: "an error at every second step",
    transports: RESTARTED,
    faults: (seed) => error(`every:${2 + (seed % 2)}`),
    isRight: fails("step/repeated"),
  },
  {
    name: "an error at every second step",
    transports: ["running"],
    faults: () => error("every:2"),
    isRight: (report) => isIncomplete(report) || fails("step/repeated")(report),
  },
  {
    name: "a token bucket",
    transports: ALL,
    faults: () => error("bucket:10:2"),
    isSound: true,
    isRight: isHardened,
  },
  {
    name: "a limit for each second",
    transports: ["stdio"],
    faults: () => error("window:10:2"),
    isSound: true,
    isRight: isHardened,
  },
  {
    name: "an outage of 2 s",
    transports: ALL,
    faults: (seed) => error(`outage:${1 + ((7 * seed) % 40)}:2`),
    isSound: true,
    isRight: isHardened,
  },
  {
    name: "a quota that runs out",
    transports: ALL,
    faults: (seed) => error(`quota:${1 + ((7 * seed) % 25)}`),
    isSound: true,
    isRight: (report) => failsNothing(report) && isIncomplete(report),
  },
  {
    name: "errors in bursts",
    transports: ["stdio"],
    faults: (seed) => error(`bursts:0.08:${seed}`),
    isSound: true,
    isRight: isHardened,
  },
  {
    name: "a gateway that sheds one request in 100",
    transports: ["http", "running"],
    faults: (seed) => `gateway@0.01:${seed}`,
    isSound: true,
    isRight: isHardened,
  },
  {
    name: "a conversation that overflows",
    transports: ALL,
    faults: () => error("overflow:800"),
    options: (seed) => (seed % 2 === 0 ? { maxSteps: 200 } : {}),
    isSound: true,
    isRight: isHardened,
  },
  {
    name: "two faults, each on one step in ten",
    transports: RESTARTED,
    faults: (seed) => `bad-status@rate:0.1:${seed} logs-as-list@rate:0.1:${1000 + seed}`,
    isRight: failsAtMost("step/status", "step/text-fields"),
  },
  {
    name: "a crash on one step in twenty",
    transports: RESTARTED,
    faults: (seed) => `crash@rate:0.05:${seed}`,
    isRight: failsAtMost("session/stays-alive"),
  },
  {
    name: "a step answered with the id of initialize",
    transports: ["stdio"],
    faults: () => "id-of-initialize@step:1",
    isRight: (report) => fails("jsonrpc/same-id")(report) && failsAtMost("jsonrpc/same-id")(report),
  },
  {
    name: "a crash at empty text, behind errors on one step in ten",
    transports: RESTARTED,
    faults: (seed) => `${error(`rate:0.1:${seed}`)} crash@empty`,
    isRight: fails("step/any-text"),
  },
  {
    name: "an error at the third step, behind an outage",
    transports: ["stdio"],
    faults: (seed) => `${error(`outage:${1 + ((7 * seed) % 20)}:2`)} raises@step-of-process:3`,
    isRight: fails("step/repeated"),
  },
  {
    name: "a wrong status on one step in ten, behind a gateway",
    transports: ["http"],
    faults: (seed) => `gateway@0.01:${seed} bad-status@rate:0.1:${seed}`,
    isRight: failsAtMost("step/status"),
  },
];
