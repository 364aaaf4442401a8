import { readFileSync } from "node:fs";
import t from "tap";
import { failuresOf } from "../../src/report/failures.js";
import { nextSteps } from "../../src/report/next-steps.js";
import { problemsOf } from "../../src/report/problems.js";
import { render } from "../../src/report/render.js";
import { gradeLine } from "../../src/report/summary.js";
import { renderTerminal } from "../../src/report/terminal.js";
import { trimmed } from "../../src/report/trim.js";
import { inRoot } from "../support/paths.js";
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
  report,
} from "../report/samples.js";

const failing = (id, record, rest = {}) =>
  check(id, "strict", "fail", { ...failure(id, record), ...rest });
/** The ids of the checks of each problem. The nth check, named by the nth letter, fails as the nth argument says. */
const groups = (...failures) =>
  problemsOf(report(failures.map((rest, n) => failing("abcdef"[n], played, rest)))).map(
    ({ checks }) => checks.map(({ id }) => id).join(""),
  );

t.test(
  "a framework's error pages are one problem for each status, whatever they say",
  async (t) => {
    const page = (detail, actual) => ({ cause: "http-status", detail, actual });
    t.same(groups(page("400", "x"), page("422", "x"), page("400", "y"), page("422", "z")), [
      "ac",
      "bd",
    ]);
  },
);

t.test("so are deaths, silences and a catch-all error code, but not other codes", async (t) => {
  const [died, killed] = ["exited with status 1", "was killed"].map((detail) => ({
    cause: "crash",
    detail,
  }));
  t.same(groups(died, { cause: "no-reply" }, killed, died, { cause: "no-reply" }), [
    "ad",
    "be",
    "c",
  ]);
  const [caught, other] = ["-32603", "-32601"].map((detail) => ({ cause: "wrong-code", detail }));
  t.same(groups(caught, other, caught, other), ["ac", "b", "d"]);
});

t.test("any other cause makes one problem only of what breaks one rule", async (t) => {
  const bad = (id) => ({ cause: "bad-member", broke: id && { id, rule: passing.rule, fix: "" } });
  t.same(groups(bad(), bad(), bad("a"), bad("x"), bad("x")), ["ac", "de", "b"]);
});

t.test("a runtime's aborts are one problem, and so is one wrong exit reason", async (t) => {
  const met = (fault, cause, detail) => ({ fault, cause, detail });
  const [misread, accepted] = ["agent_error", "ok"].map(
    (detail) => (fault) => met(fault, "wrong-reason", detail),
  );
  t.same(groups(met("x", "abort"), met("y", "abort"), misread("x"), misread("y")), ["ab", "cd"]);
  t.same(groups(accepted("x"), accepted("y")), ["a", "b"], "bad replies that it accepts are not");
});

t.test("failures without causes stay apart, and those of a released report all show", async (t) => {
  t.same(groups({}, {}), ["a", "b"]);
  for (const role of ["agent", "runtime"]) {
    const older = JSON.parse(readFileSync(inRoot(`test/formats/1/${role}-report.json`), "utf8"));
    const ids = older.checks
      .filter(({ known }) => !known)
      .flatMap((each) => failuresOf(each).map(() => each.id));
    const texts = [
      renderTerminal(older, { colour: false, out: "" }),
      render(older, "md"),
      render(older, "html"),
    ];
    t.ok(ids.length > 0);
    for (const text of texts) for (const id of ids) t.match(text, id);
  }
});

t.test("the closing list names every failed check once", async (t) => {
  const tiers = ["core", "strict", "hardened"];
  const checks = Array.from({ length: 40 }, (_, n) =>
    check(`a/${n}`, tiers[n % 3], "fail", n === 7 ? { known } : {}),
  );
  const { steps, later } = nextSteps(report(checks, { grade: "none" }));
  const named = [...steps, ...later].flatMap((part) => part.checks.map(({ id }) => id));
  t.same(named.toSorted(), checks.map(({ id }) => id).sort());
  t.equal(
    nextSteps(mixed).heading,
    "To reach the grade strict, 4 more checks must pass (2 could not be judged, 1 in the baseline)",
  );
  t.equal(
    nextSteps(OUTCOMES["a warning"]).heading,
    "To reach the grade hardened, 1 more check must pass",
  );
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
  const { checks, warnings } = trimmed(huge);
  t.same([checks.length, checks.at(-1).record.events.length], [1000, 200]);
  t.match([checks.at(-1).record.stderr, warnings], [/last words$/, [/report\.json has all/]]);
  t.match(render(huge, "tap"), "\n1..1201\n");
  t.ok(render(huge, "json") === `${JSON.stringify(huge, null, 2)}\n`);
  t.equal(trimmed(full), full, "an ordinary one is left as it is");
});
