import t from "tap";
import { WorkLeft } from "../../src/cli/work-left.js";

t.test("the estimate follows the pace since the count began", async (t) => {
  const work = new WorkLeft();
  t.equal(work.describe(0), undefined);
  work.update(0, 100, 60_000);
  work.update(2, 100, 61_000);
  t.equal(work.describe(61_000), "2 of 100 cases done, 98 left", "two cases give no estimate");
  work.update(20, 100, 70_000);
  t.equal(work.describe(70_000), "20 of 100 cases done, 80 left, about 40 s");
  t.match(work.describe(120_000), /about 4 min$/, "it grows while a case hangs");
  work.update(100, 100, 130_000);
  t.equal(work.describe(130_000), undefined);
});

t.test("the next repetition has its own pace", async (t) => {
  const work = new WorkLeft();
  work.update(0, 10, 0);
  work.update(10, 10, 100_000);
  work.update(0, 10, 100_000);
  work.update(5, 10, 105_000);
  t.match(work.describe(105_000), /5 left, about 5 s$/);
});
