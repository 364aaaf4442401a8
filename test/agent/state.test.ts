import t from "tap";
import { run } from "../../src/index.js";
import { checkIn, withStatus } from "../support/reports.js";
import { noisy, shop } from "./planted/shop.js";

t.jobs = 3;

const stateOf = (traits, transport) =>
  run({ ...shop(traits, transport), only: ["state/*"], runs: 0 });

for (const traits of noisy) {
  t.test(`replies that vary are no fault: ${traits}`, async (t) => {
    t.same(withStatus(await stateOf(traits, "http"), "fail", "blocked", "error"), []);
  });
}

for (const [traits, transport, id] of [
  ["reset-keeps quotes-history wording no-usage", "stdio", "state/reset-clears"],
  ["reset-keeps counts-turns clock no-usage", "stdio", "state/reset-clears"],
  ["initialize-keeps cached", "http", "state/initialize-clears"],
  ["usage-for-life stateless-prompt", "stdio", "state/usage-per-step"],
  ["total-adds-up", "stdio", "state/usage-per-step"],
]) {
  t.test(`${traits} fails ${id}`, async (t) => {
    t.same(withStatus(await stateOf(traits, transport), "fail"), [id]);
  });
}

t.test("with nothing steady to compare, the check is skipped", async (t) => {
  t.match(checkIn(await stateOf("clock no-usage"), "state/reset-clears"), {
    status: "skip",
    message: /steady/,
  });
});
