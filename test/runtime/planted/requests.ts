import { isObject } from "../../../examples/runtime/json.js";
import { after, fault, onCall, onSpawn, onStep, refuse, setUp } from "./wrap.js";

const cache = new Map();

const offering = (protocol_version) =>
  onCall("agent/initialize", (send, params) => send({ ...params, protocol_version }));
const onBadStart = (handle) => ({
  "run.initialize": (initialize, ...args) => initialize(...args).catch(handle),
});

export const requestFaults = [
  fault(
    "ends its input with a word",
    "request/envelope",
    onSpawn(({ stdin }) => (stdin.end = stdin.end.bind(stdin, "bye\n"))),
  ),
  fault("does not initialize", "request/initialize-first", { "run.initialize": () => undefined }),
  fault("offers a number", "request/initialize-params", offering(1)),
  fault("offers no version", "negotiation/offers-version", offering(undefined)),
  fault(
    "adds a line end to the input",
    "request/step-input",
    onStep((send, input) => send(`${input}\n`)),
  ),
  fault(
    "sends each step twice",
    "request/steps-in-turn",
    onStep((send, input) => send(input).then(() => send(input))),
  ),
  fault("has careless headers", "request/http-post request/http-accept", {
    "http.post"(post, connection, ...args) {
      const headers = { "Content-Type": "text/plain", Accept: "*/*" };
      return post({ request: (options) => connection.request({ ...options, headers }) }, ...args);
    },
  }),
  fault(
    "trims and cuts inputs",
    "request/any-text request/large-input",
    onStep((send, input) => send(input.trim().slice(0, 65536))),
  ),
  fault(
    "repeats an id in a long scenario, as a clock does",
    "request/unique-ids noise/stale-reply",
    {
      ...after("stdio.startProcess", (transport) => {
        const { send } = transport;
        transport.send = (request) => send(request.replace('"id":100,', '"id":99,'));
      }),
      "client.resultOf": (read, reply, id) => read(reply, id === 100 ? 99 : id),
    },
  ),
  fault(
    "has one id",
    "request/unique-ids noise/stale-reply",
    after("stdio.startProcess", (transport) => {
      const { send } = transport;
      transport.send = (request) => send(JSON.stringify({ ...JSON.parse(request), id: 1 }));
    }),
    { "client.resultOf": (read, reply, id) => read(reply, reply.id === 1 ? 1 : id) },
  ),
  fault(
    "caches replies",
    "request/repeated-input",
    onStep((send, input) => cache.get(input) ?? cache.set(input, send(input)).get(input)),
  ),
  fault(
    "retries",
    "request/no-retry",
    onStep((send, input) => send(input).catch(() => send(input))),
  ),
  fault("takes a URL for a command", "run/http-target", {
    "client.openTransport": (open, target) => open(` ${target}`),
  }),

  fault(
    "ignores the reply to initialize",
    "handshake/error handshake/invalid-result handshake/any-reply negotiation/other-major negotiation/malformed-version",
    onBadStart(() => undefined),
  ),
  fault(
    "aborts when an agent does not start",
    "handshake/crash crash/cannot-start endpoint/refused",
    onBadStart(() => process.exit(1)),
  ),
  fault(
    "is picky about the agent",
    "handshake/any-capabilities negotiation/legacy-agent negotiation/higher-minor",
    after("results.readInitializeResult", (_, { protocol_version, capabilities }) =>
      refuse(protocol_version !== "1.0" || !Object.values(capabilities).every(isObject)),
    ),
  ),
  fault(
    "does not warn",
    "negotiation/legacy-warning",
    setUp(() => (console.error = () => undefined)),
    after("results.negotiate", (version) => console.log(`protocol_version: ${version}`)),
  ),
  fault(
    "warns in each scenario",
    "negotiation/legacy-warning",
    after("run.runScenario", (_, run) => (run.warnedOfLegacy = false)),
  ),
];
