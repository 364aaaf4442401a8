// A planted fault wraps functions of the example runtime: `{ "file.function": (original, ...args)
// => result }`.
// `setUp` runs before the runtime starts.
import childProcess from "node:child_process";
import { syncBuiltinESMExports } from "node:module";
import { Failure } from "../../../examples/runtime/failure.js";

export const fault = (name, caughtBy, ...wrappers) => ({
  name,
  caughtBy: caughtBy.split(" "),
  wrappers: Object.assign({}, ...wrappers),
});

export const setUp = (run) => ({ setUp: run });

/** `change` gets the function's result and arguments, and alters the result in place. */
export const after = (key, change) => ({
  [key](original, ...args) {
    const result = original(...args);
    change(result, ...args);
    return result;
  },
});

export const beforeSaving = (change) => after("report.buildReport", change);

/** `call` takes the place of each call of that method, and gets a way to send it. */
export const onCall = (wanted, call) => ({
  async "client.connect"(connect, ...args) {
    const client = await connect(...args);
    const send = (params) => client.call(wanted, params);
    return {
      ...client,
      call: (method, params) =>
        method === wanted ? call(send, params) : client.call(method, params),
    };
  },
});

export const onStep = (call) =>
  onCall("agent/step", (send, { input }) => call((input) => send({ input }), input));

/** `change` may return another failure to record, or throw to abort the run. */
export const onFailure = (change) => ({
  "records.unansweredStep": (record, step, failure, ms) =>
    record(step, change(failure, step) ?? failure, ms),
});

export const recording = (test, reason) =>
  onFailure((failure) => (test(failure) ? new Failure(reason, "") : failure));

export const abortingOn = (pattern) =>
  onFailure((failure) => {
    if (pattern.test(failure.message)) throw failure;
  });

const wrappingSpawn = (wrapper) =>
  setUp(() => {
    childProcess.spawn = wrapper.bind(undefined, childProcess.spawn);
    syncBuiltinESMExports();
  });

export const onSpawn = (change) => wrappingSpawn(after("spawn", change).spawn);

/** `change` gets the arguments of spawn, and returns others. */
export const spawningWith = (change) =>
  wrappingSpawn((spawn, ...args) => spawn(...change(...args)));

export function refuse(isRefused) {
  if (isRefused) throw new Failure("protocol_error", "refused");
}

export async function* mapped(items, change) {
  for await (const item of items) yield change(item);
}
