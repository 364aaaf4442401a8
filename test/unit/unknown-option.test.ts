import t from "tap";
import { createProgram } from "../../src/cli/program.js";

async function complaintAbout(...words) {
  const program = createProgram(() => undefined);
  for (const command of [program, ...program.commands])
    command.configureOutput({ outputError: () => undefined });
  return program.parseAsync(words, { from: "user" }).catch((error) => error.message);
}

for (const [words, hint] of [
  [["fuzz", "--tiem", "5"], "Did you mean --time?"],
  [["--trget=hunter2"], "Did you mean --target?"],
  [["--token=hunter2"], "unknown option '--token'"],
  [["--API_KEY hunter2"], "unknown option '--API_KEY'"],
  [["--json=hunter2"], "Give it with no value"],
  [["-uuser:hunter2"], "unknown option '-u'"],
  [["--list"], "It is an option of: fault-agent"],
  [["report", "a.json", "--otu", "hunter2"], "Did you mean --out?"],
  [["list", "--rol=hunter2"], "Did you mean --role?"],
]) {
  t.test(words.join(" "), async (t) => {
    const complaint = await complaintAbout(...words);
    t.match(complaint, hint);
    t.notMatch(complaint, "hunter2");
  });
}

t.test("every command takes --debug", async (t) => {
  const program = createProgram(() => undefined);
  for (const command of [program, ...program.commands])
    t.same(command.parseOptions(["--debug"]).unknown, []);
});
