import t from "tap";
import { slipsBehindGrade } from "../../src/report/slips.js";
import { check, failure, passing, report } from "../report/samples.js";

const slip = (id, tier, times = 1) => check(id, tier, "fail", { seen: { times, of: 40 } });
const slipsOf = (...checks) => slipsBehindGrade(report([passing, ...checks], { grade: "core" }));

t.test("a grade rests on slips only if nothing steady stands before the next one", async (t) => {
  t.same(slipsOf(slip("a/b", "strict"), check("a/c", "hardened", "fail")), {
    heading: "This grade rests on one slip",
    checks: [{ id: "a/b", rate: "seen in 1 of 40 tries" }],
  });
  t.match(slipsOf(slip("a/b", "strict", 3)).heading, /do not happen every time/);
  t.match(slipsOf(slip("a/b", "strict"), slip("a/c", "strict")).heading, /every time/);

  t.notOk(slipsOf());
  t.notOk(slipsOf(slip("a/b", "strict", 40)));
  t.notOk(slipsOf(slip("a/b", "hardened"), check("a/c", "strict", "fail")));
  t.notOk(slipsOf(slip("a/b", "strict"), check("a/c", "strict", "blocked")));
  t.notOk(slipsOf({ ...slip("a/b", "strict"), more: [failure("a/b")] }));
  t.notOk(slipsBehindGrade(report([slip("a/b", "strict")], { grade: null, mode: "fuzz" })));
});
