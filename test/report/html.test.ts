import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import t from "tap";
import { render, renderMatrix } from "../../src/report/render.js";
import { visible } from "../../src/report/text.js";
import { shellWord } from "../../src/system/shell-word.js";
import { scratch } from "../support/paths.js";
import { executablePath, launch } from "./browser.js";
import { needs } from "./needs.js";
import {
  answered,
  AWKWARD,
  check,
  errorReplies,
  full,
  grouped,
  mixed,
  passing,
  played,
  report,
  runtime,
  saturated,
} from "./samples.js";

t.test(
  "in Chromium",
  needs(executablePath, "no browser found: run .ci/install-browser"),
  async (t) => {
    const browser = await launch();
    t.teardown(() => browser.close());
    const page = await browser.newPage({ offline: true, permissions: ["clipboard-read"] });
    const complaints = [];
    page.on("console", (message) => complaints.push(message.text()));
    page.on("pageerror", (error) => complaints.push(error.message));
    page.on(
      "request",
      (request) => request.isNavigationRequest() || complaints.push(request.url()),
    );

    const file = join(scratch(t), "report.html");
    const open = async (html, suffix = "") => {
      writeFileSync(file, html);
      await page.goto("about:blank");
      await page.goto(pathToFileURL(file).href + suffix);
    };
    const texts = async (selector) =>
      (await page.locator(`${selector}:visible`).allInnerTexts()).map((text) =>
        text.replace(/\s+/g, " ").trim(),
      );
    const shown = () => texts(".check > summary code");
    const address = () => page.evaluate(() => location.href);
    /** Whether the middle of the element is in the window, and neither covered nor scrolled out of its box. */
    const isInView = (selector) =>
      page.locator(`${selector}:visible`).evaluate((element) => {
        const { x, y, width, height } = element.getClientRects()[0];
        return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
      });

    await t.test(
      "the grade and the failures come first, and a failure opens into its exchange",
      async (t) => {
        await open(render(mixed, "html"));
        t.same(await texts(".grade strong"), ["core"]);
        t.same(await shown(), [
          "a/fails",
          "a/warns",
          "a/known",
          "a/blocked",
          "a/errs",
          "a/passes",
          "a/skipped",
        ]);
        t.same(await texts(".timeline .at"), ["0 ms", "12 ms", "14 ms"]);
        t.same(await texts("mark"), ["-32000"]);
        await page.click('[id="a/warns"] > summary code');
        t.same(await texts("mark"), ["-32000", "-32000"]);
      },
    );

    await t.test("the filters combine", async (t) => {
      await page.selectOption("[name=status]", "fail");
      t.same(await shown(), ["a/fails", "a/warns", "a/known"]);
      await page.selectOption("[name=tier]", "strict");
      t.same(await shown(), ["a/fails", "a/known"]);
      await page.fill("[name=text]", "PENDING");
      await page.press("[name=text]", "Enter");
      t.same([await shown(), await texts("output")], [["a/known"], ["1 of 7 shown"]]);
      t.equal((await texts("section h2")).length, 1, "empty sections go too");
    });

    await t.test(
      "failures go by tier and symptom, under how many stand before the next grade",
      async (t) => {
        await open(render(grouped, "html"));
        t.same(await texts(".next h2"), ["To reach the grade core, 1 more check must pass"]);
        t.same(await shown(), [
          "g/params",
          "g/parse",
          "g/batch",
          "g/null-id",
          "g/alone",
          "g/warns",
          "a/passes",
        ]);
        t.same(await texts(".symptom > p b"), [
          "3 checks fail in the same way: an HTTP response has the wrong status (422)",
        ]);
      },
    );

    await t.test(
      "the address holds the filters and the check, through Back and a reload",
      async (t) => {
        const state = async () => [await page.inputValue("[name=tier]"), await shown()];
        const filtered = ["hardened", ["g/null-id", "g/warns"]];
        await page.selectOption("[name=tier]", "hardened");
        t.match(await address(), /\?tier=hardened$/);
        await page.reload();
        t.same(await state(), filtered);
        await page.goto("about:blank");
        await page.goBack();
        t.same(await state(), filtered);

        await page.click('.next a[href="#g/batch"]');
        await page.locator('[id="g/batch"] .body').waitFor();
        t.match(await address(), /html#g\/batch$/, "a link to a hidden check clears the filter");
        await page.goBack();
        await page.locator('[id="g/batch"]').waitFor({ state: "hidden" });
        t.same(await state(), filtered);

        await open(render(grouped, "html"), "?token=x&tier=nonsense#g/warns");
        t.same([await texts(".linked .actual"), (await shown()).length], [["error -32000"], 7]);
        await page.fill("[name=text]", "a&b");
        t.match(await address(), /\?token=x&text=a%26b$/, "what a host put in the address stays");
      },
    );

    await t.test("a command can be copied", async (t) => {
      await page.click(".next button");
      t.equal(
        await page.evaluate(() => navigator.clipboard.readText()),
        "ecp-conformance --target my-agent --only g/params",
      );
      t.same(await texts(".next button"), ["Copied"]);
    });

    await t.test("what is copied runs as it is, whatever characters it holds", async (t) => {
      const word = "a\nb\r\n\t  it's \x1b\u00a0é ##[x] <b>&amp;\n";
      const rerun = `printf %s ${shellWord(word)}`;
      await open(render(report([check("a/b", "core", "fail", { rerun })]), "html"));
      for (const button of [".next button", ".finding button"]) {
        await page.click(button);
        const copied = await page.evaluate(() => navigator.clipboard.readText());
        t.equal(execFileSync("sh", ["-c", copied], { encoding: "utf8" }), word);
      }
    });

    await t.test("the address follows the check that is opened", async (t) => {
      await open(render(mixed, "html"), "?status=fail");
      t.match(await address(), /html\?status=fail$/, "but not one that is open from the start");
      await page.click('[id="a/warns"] .pill');
      t.match(await address(), /html\?status=fail#a\/warns$/);
      await page.press('[id="a/known"] > summary', "Enter");
      await page.click('[id="a/warns"] .pill');
      t.match(await address(), /#a\/known$/, "closing another leaves it");
      await page.reload();
      t.same(await texts(".linked[open] > summary code"), ["a/known"]);
      await page.click('[id="a/known"] .pill');
      t.match(await address(), /html\?status=fail$/);
    });

    await t.test("long requests leave the offending reply in view, and open whole", async (t) => {
      const long = `{"input":"${"long words ".repeat(200)}the middle${" more words".repeat(200)}"}`;
      const between = Array(30).fill(["sent", long]);
      const record = answered(long, [...between, ["received", '{"status":"ok"}', '"ok"']]);
      const html = render(report([check("a/b", "core", "fail", { record })]), "html");
      await page.setViewportSize({ width: 1280, height: 900 });
      await open(html, "#a/b");
      t.ok(await isInView(".received mark"));
      t.notMatch(await texts(".sent.offending"), [/the middle/]);
      await page.click(".sent.offending summary");
      t.same(await texts(".sent.offending code"), [long]);
      await page.click("text=26 more events");
      t.equal((await texts(".timeline li")).length, record.events.length);
    });

    await t.test("the first screen says that a grade rests on one slip", async (t) => {
      const slip = check("a/slips", "strict", "fail", { seen: { times: 1, of: 40 } });
      await page.setViewportSize({ width: 390, height: 700 });
      await open(render(report([passing, slip], { grade: "core" }), "html"));
      t.same(await texts(".slips"), [
        "This grade rests on one slip: a/slips, seen in 1 of 40 tries",
      ]);
      t.ok(await isInView(".slips a"));
      await page.setViewportSize({ width: 1280, height: 720 });
    });

    await t.test("error replies are named at the top, and listed with their input", async (t) => {
      await open(render({ ...mixed, error_replies: errorReplies }, "html"));
      t.match(await texts(".notice"), [/2 distinct errors. 1 counts against the grade.* KeyError/]);
      t.same(await texts(".error-reply .pill"), ["counts", "does not count"]);
      await page.click(".notice >> text=157 times");
      await page.locator(".linked .body").waitFor();
      t.match(await texts(".linked .body"), [
        /^Message KeyError: '77' Input "order 77" Verdict It does not count .* Rerun ecp-conformance replay/,
      ]);
    });

    await t.test("a failure at initialize opens on that call", async (t) => {
      const [scenario] = played.scenarios;
      const steps = scenario.steps.slice(0, 1);
      const record = {
        ...played,
        call: {
          method: "initialize",
          allowed: ["ok"],
          recorded: "protocol_error",
          reply: "(flags)",
        },
        scenarios: [
          { ...scenario, steps },
          { ...scenario, name: "second", steps, offending: true },
        ],
      };
      await open(render(report([check("r/b", "core", "fail", { record })]), "html"));
      t.match(await texts(".steps li"), [
        /^The initialize of second .* agent \(flags\) allowed ok recorded protocol_error$/,
      ]);
    });

    await t.test("a runtime's failure opens on its step, and links to its fault", async (t) => {
      const [scenario] = played.scenarios;
      const healthy = { ...scenario, name: "healthy", steps: scenario.steps.slice(0, 1) };
      const record = { ...played, scenarios: [...Array(8).fill(healthy), scenario] };
      const checks = [{ ...runtime.checks[1], record }];
      await open(render({ ...runtime, checks }, "html"), "#r/timeout");
      t.match(await texts(".steps li"), [/^Step 2 of hang-in-the-middle .* nothing, for ever/]);
      t.same(await texts(".steps mark"), ["agent_error"]);
      t.ok(await isInView(".steps mark"));

      await page.click(".check >> text=The steps around it");
      t.match(await texts(".scenario li"), [/status ok$/, /status failed$/, /status skipped$/]);
      await page.click("text=8 other scenarios");
      t.equal((await texts(".scenario")).length, 9);

      await page.click(".finding >> text=at step, over http");
      await page.locator(".fault.linked .body").waitFor();
      t.match(await texts(".linked .body"), [/^Allowed timeout Recorded agent_error Fails r\/t/]);
    });

    await t.test(
      "each row of the fault table has its own verdict, though they share a check",
      async (t) => {
        await open(render(runtime, "html"));
        t.same(await texts(".fault > summary span:not(.gist) code"), [
          "exit",
          "hang",
          "late",
          "mute",
          "hang",
        ]);
        t.same(await texts(".fault .pill"), [
          "run aborted",
          "wrong reason",
          "too late",
          "not judged",
          "handled",
        ]);
        await page.click('[id="fault:hang:step:http"] .pill');
        t.match(
          await texts(".fault .body"),
          [/Recorded agent_error .* nothing, for ever/],
          "with the failure's steps",
        );
      },
    );

    await t.test(
      "a fault that was handled can be searched for, and opens into its steps",
      async (t) => {
        await page.fill("[name=text]", "never answers");
        await page.click(".fault:visible .pill");
        t.match(await texts(".fault .body"), [
          /^Fault The agent never answers. Allowed timeout Recorded timeout Check r/,
        ]);
        t.match(await texts(".fault .steps li"), [
          /^Step 1 input before/,
          /^Step 2 .* agent half a line allowed timeout/,
        ]);
      },
    );

    await t.test(
      "rows without verdicts, as older reports have, go by their reason and the failures",
      async (t) => {
        const faults = runtime.faults.map(({ fault, at, transport, allowed, recorded }) => ({
          fault,
          at,
          transport,
          allowed,
          recorded,
        }));
        const checks = [check("r/timeout", "core", "fail", { record: played })];
        await open(render({ ...runtime, checks, faults }, "html"));
        t.same(await texts(".fault .pill"), [
          "wrong reason",
          "not judged",
          "not judged",
          "reason allowed",
          "reason allowed",
        ]);
      },
    );

    await t.test("a run with no grade says what it covered, and what to do next", async (t) => {
      const fuzzed = {
        ...full,
        checks: mixed.checks.slice(0, 2),
        incomplete: null,
        stale_baseline: [],
        error_replies: [],
        exit_code: 0,
      };
      await open(render(fuzzed, "html"));
      t.match(await texts(".covered"), [
        /1 of 2 checks.* 3 of 20 valid steps.* Held back At most 200.* garbage 30 · session 12/,
      ]);
      t.match(await texts(".check > summary small"), ["tested 3 times · core", "core"]);
      t.same((await texts("section h2")).at(-1), "Not reached by this run");
      t.match(await texts(".next"), [/For a grade, run the suite/]);
    });

    const older = report([...mixed.checks.slice(0, 4), check("a/breaks", "core", "pass")]);
    const newer = report(
      [passing, check("a/fails", "strict", "pass"), check("a/breaks", "core", "fail")],
      {
        label: "v2",
      },
    );

    await t.test(
      "the matrix marks what got worse or better between two chosen columns",
      async (t) => {
        await open(renderMatrix([older, newer], "html"));
        t.same(await texts("th:has(.worse, .better)"), [
          "a/fails strict better",
          "a/breaks core worse",
        ]);
        await open(renderMatrix([older, newer, older], "html"), "?status=worse&from=agents-2");
        t.same(await texts("tbody th"), []);
        await page.selectOption("[name=to]", "agents-3");
        t.same(
          [await texts("tbody th code"), await texts("[name=changes]")],
          [["a/fails"], ["1 worse, 1 better, 0 changed"]],
        );
        await page.selectOption("[name=status]", "differs");
        t.same(await texts("tbody th code"), ["a/warns", "a/fails", "a/breaks", "a/skipped"]);
      },
    );

    await t.test(
      "a check that is newly blocked, or whose feature was lost, is worse too",
      async (t) => {
        const before = report([
          check("a/blocked", "core", "pass"),
          check("a/lost", "core", "pass"),
          passing,
        ]);
        const lost = check("a/lost", "core", "skip", { feature: "csv", unsupported: true });
        const after = report([
          check("a/blocked", "core", "blocked"),
          lost,
          check("a/passes", "core", "skip"),
        ]);
        await open(renderMatrix([before, after], "html"));
        t.same(await texts("th:has(.worse) code"), ["a/blocked", "a/lost"]);
      },
    );

    await t.test("swapping the columns mirrors the marks, and a change says how", async (t) => {
      const failing = (cause) => check("a/other-way", "core", "fail", { cause });
      const one = report([failing("crash"), check("a/b", "core", "blocked"), passing]);
      const other = report([failing("no-reply"), check("a/b", "core", "pass"), passing]);
      await open(renderMatrix([one, other], "html"));
      t.same(await texts("[name=changes]"), ["0 worse, 1 better, 1 changed"]);
      await page.selectOption("[name=from]", "agents-2");
      await page.selectOption("[name=to]", "agents-1");
      t.same(await texts("[name=changes]"), ["1 worse, 0 better, 1 changed"]);
      await page.selectOption("[name=status]", "changed");
      t.same(await texts("tbody th"), [
        "a/other-way core changed It fails in a new way: crash. No longer seen: no-reply.",
      ]);
      await page.click("td:last-child summary");
      t.match(await texts("td p"), ["error -32000", "Causes: no-reply."]);
      t.match(await address(), /#a\/other-way$/);
    });

    await t.test("a linked row of the matrix is in view, below its header", async (t) => {
      const checks = Array.from({ length: 60 }, (_, n) => check(`a/${n}`, "core", "pass"));
      const tall = report(checks, { label: "a long name ".repeat(12) });
      await open(renderMatrix(Array(6).fill(tall), "html"), "#a/30");
      t.same([await isInView(".linked code"), await isInView("thead")], [true, true]);
      await page.evaluate(() =>
        new Promise((resolve) => {
          addEventListener("hashchange", resolve);
          location.hash = "a/3";
        }).then(() => {}),
      );
      t.same([await isInView('[id="a/3"] code'), await isInView("thead")], [true, true]);
    });

    await t.test("the focus stays clear of the matrix's sticky header", async (t) => {
      const long = report(Array.from({ length: 30 }, (_, n) => check(`a/${n}`, "core", "pass")));
      await open(renderMatrix([long, long], "html"));
      await page.locator("tbody summary").last().focus();
      const gaps = [];
      for (let row = 1; row < 30; row++) {
        await page.keyboard.press("Shift+Tab");
        gaps.push(
          await page.evaluate(() => {
            const head = document.querySelector("thead").getBoundingClientRect();
            return document.activeElement.getBoundingClientRect().top - head.bottom;
          }),
        );
      }
      t.ok(Math.min(...gaps) >= 0, "at every row", { gaps });
    });

    await t.test(
      "at 390 px every result of the matrix is in view, beside its column's name",
      async (t) => {
        await page.setViewportSize({ width: 390, height: 700 });
        await open(renderMatrix([older, newer, older, older, older, older], "html"));
        const cells = await page
          .locator("tbody tr:first-child td")
          .evaluateAll((all) =>
            all.map((cell) => [
              getComputedStyle(cell, "::before").content,
              cell.getBoundingClientRect().right <= 390,
            ]),
          );
        t.same(cells[1], ['"v2"', true]);
        t.same(
          cells.map(([, isInView]) => isInView),
          Array(6).fill(true),
        );
      },
    );

    await t.test("it follows the colour scheme", async (t) => {
      const brightness = async (colorScheme) => {
        await page.emulateMedia({ colorScheme });
        return page.evaluate(() =>
          Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)),
        );
      };
      t.ok((await brightness("dark")) < 50);
      t.ok((await brightness("light")) > 200);
    });

    await t.test("awkward text stays text, and nothing is wider than a phone", async (t) => {
      await page.setViewportSize({ width: 360, height: 700 });
      const inspect = async (html) => {
        await open(html);
        return page.evaluate(() => {
          for (const details of document.querySelectorAll("details")) details.open = true;
          const elements = [...document.querySelectorAll("*")];
          const shape = elements.map((element) =>
            [element.tagName, ...element.getAttributeNames()].join(),
          );
          return { shape: [...new Set(shape)].sort(), width: document.documentElement.scrollWidth };
        });
      };
      const text = `${AWKWARD[3]}${AWKWARD.join("")}${"w".repeat(300)}`;
      for (const draw of [
        (one) => renderMatrix([one, one], "html"),
        (one) => render(one, "html"),
      ]) {
        const { shape } = await inspect(draw(saturated(full, "two\nlines")));
        t.same(await inspect(draw(saturated(full, text))), { shape, width: 360 });
      }
      t.match(await page.textContent("h1"), visible(AWKWARD[3]));
    });

    t.same(complaints, [], "no page made a request, threw, or broke its own policy");

    await t.test("the policy stops a script that is not the page's own", async (t) => {
      await open(
        render(mixed, "html").replace("</main>", "</main><script>document.title = 'ran'</script>"),
      );
      t.not(await page.title(), "ran");
    });
  },
);
