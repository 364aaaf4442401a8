import t from "tap";
import { abridged } from "../../src/report/abridge.js";
import { nextSteps } from "../../src/report/next-steps.js";
import { distinctFailures, problemsOf } from "../../src/report/problems.js";
import { render } from "../../src/report/render.js";
import { gradeLine } from "../../src/report/summary.js";
import {
  answered,
  check,
  failure,
  full,
  known,
  mixed,
  OUTCOMES,
  passing,
  played,
  refused,
  report,
} from "../report/samples.js";

const failing = (id, record, actual = "wrong") => check(id, "strict", "fail", { ...failure(id, record), actual });
const groups = (...checks) => problemsOf(report(checks)).map(({ checks, symptom }) => [checks.length, symptom?.text]);
const error = (id, code) => JSON.stringify({ jsonrpc: "2.0", id, error: { code } });
const replied = (message, reply, status = 200) =>
  answered(message, [
    ["note", `HTTP ${status}, application/json`],
    ["received", reply, reply],
  ]);

t.test("a framework's error pages are one problem for each status, whatever they say", async (t) => {
  const page = (id) => failing(id, replied(id, `<html>${id}</html>`, 400));
  t.same(groups(page("a"), refused("b", "strict", "{"), page("c"), refused("d", "hardened", "[]"), page("e")), [
    [3, "HTTP 400 with no JSON-RPC reply"],
    [2, "HTTP 422 with no JSON-RPC reply"],
  ]);
  const ownError = (id, code) => failing(id, replied(id, error(null, code), 400));
  t.equal(groups(ownError("a", -32600), ownError("b", -32601)).length, 2, "but the agent's own errors are not");
});

t.test("so are deaths, silences and a catch-all error code", async (t) => {
  const exit = "exited with status 1";
  const died = (id) => failing(id, answered(id, [], { exit }), `after ${id}, it ${exit}`);
  const silent = (id) => failing(id, answered(id, []), "no reply");
  const caught = (id) => failing(id, replied(id, error(1, -32603)), "error -32603");
  t.same(groups(died("a"), silent("b"), caught("c"), died("d"), silent("e"), caught("f")), [
    [2, `the agent ${exit}`],
    [2, "no reply"],
    [2, "error -32603"],
  ]);
});

t.test("one exchange is one problem, whatever its id; another reply to it is another", async (t) => {
  const asked = (name, id, code) => failing(name, replied(`{"id":${id}}`, error(id, code)));
  t.same(groups(asked("a", 400, -32601), asked("b", 500, -32601), asked("c", 400, -32602)), [
    [2, "the same reply to the same message"],
    [1, undefined],
  ]);
  const own = failure("a", replied("[]", "{}"));
  const twice = check("a", "strict", "fail", { ...own, broke: { id: "b", rule: passing.rule, fix: "" }, more: [own] });
  t.same(distinctFailures(twice), [own], "and a check shows it once, by its own rule");
});

t.test("a runtime's aborts are one problem, and so is one wrong exit reason", async (t) => {
  const aborted = (id) => failing(id, played, `the runtime ${played.exit}`);
  const accepted = structuredClone(played);
  accepted.scenarios[0].steps[1].exit_reason = "ok";
  t.same(groups(aborted("a"), aborted("b"), failing("c", played), failing("d", played)), [
    [2, `the runtime ${played.exit}`],
    [2, "recorded as agent_error, in place of timeout"],
  ]);
  t.equal(groups(failing("a", accepted), failing("b", accepted)).length, 2, "bad replies that it accepts are not");
});

t.test("the closing list names every failed check once", async (t) => {
  const tiers = ["core", "strict", "hardened"];
  const checks = Array.from({ length: 40 }, (_, n) => check(`a/${n}`, tiers[n % 3], "fail", n === 7 ? { known } : {}));
  const { steps, later } = nextSteps(report(checks, { grade: "none" }));
  const named = [...steps, ...later].flatMap((part) => part.checks.map(({ id }) => id));
  t.same(named.toSorted(), checks.map(({ id }) => id).sort());
  t.equal(nextSteps(mixed).heading, "4 checks stand before the grade strict (2 not judged, 1 known)");
  t.equal(nextSteps(OUTCOMES["a warning"]).heading, "1 check stands before the grade hardened");
});

t.test("a run with nothing to rerun still has a next step", async (t) => {
  const next = (changes) => nextSteps(report([passing], changes)).next.text;
  t.match(next({}), "fuzz");
  t.match(next({ grade: null }), "--only");
  t.match(next({ grade: null, mode: "analyze" }), "For a grade");
  t.match(next({ grade: null, incomplete: "No budget." }), "run it again");
});

t.test("only a failed core check is `none`, in the terminal and on the badge", async (t) => {
  const words = (status, incomplete) => {
    const older = report([check("a/b", "core", status)], { grade: "none", incomplete });
    const { message, color } = JSON.parse(render(older, "badge-json"));
    return [gradeLine(older).split(";")[0], message, color];
  };
  t.same(words("blocked", "Unreachable."), ["incomplete", "incomplete", "lightgrey"]);
  t.same(words("blocked", null), ["incomplete", "incomplete", "lightgrey"]);
  t.same(words("fail", "Interrupted."), ["none", "none", "red"]);
});

t.test("a huge report is shown in part, and saved whole", async (t) => {
  const chatter = Array.from({ length: 3000 }, (_, n) => ["received", `line ${n}`]);
  const record = answered("{", chatter, { stderr: `${"x".repeat(100_000)}last words` });
  const huge = report([...Array(1200).fill(passing), failing("a/huge", record)]);
  const { checks, warnings } = abridged(huge);
  t.same([checks.length, checks.at(-1).record.events.length], [1000, 200]);
  t.match([checks.at(-1).record.stderr, warnings], [/last words$/, [/report\.json has all/]]);
  t.match(render(huge, "tap"), "\n1..1201\n");
  t.ok(render(huge, "json") === `${JSON.stringify(huge, null, 2)}\n`);
  t.equal(abridged(full), full, "an ordinary one is left as it is");
});
