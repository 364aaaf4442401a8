import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import t from "tap";
import { render, renderMatrix } from "../../src/report/render.js";
import { visible } from "../../src/report/visible.js";
import { scratch } from "../support/paths.js";
import { executablePath, launch } from "./browser.js";
import { needs } from "./needs.js";
import { AWKWARD, check, full, mixed, passing, report, runtime, saturated } from "./samples.js";

t.test("in Chromium", needs(executablePath, "no browser found: run .ci/install-browser"), async (t) => {
  const browser = await launch();
  t.teardown(() => browser.close());
  const page = await browser.newPage({ offline: true });
  const complaints = [];
  page.on("console", (message) => complaints.push(message.text()));
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("request", (request) => request.isNavigationRequest() || complaints.push(request.url()));

  const file = join(scratch(t), "report.html");
  const open = (html) => (writeFileSync(file, html), page.goto(pathToFileURL(file).href));
  const texts = async (selector) =>
    (await page.locator(`${selector}:visible`).allInnerTexts()).map((text) => text.replace(/\s+/g, " ").trim());
  const shown = () => texts(".check > summary code");

  await t.test("the grade and the failures come first, and a failure opens into its exchange", async (t) => {
    await open(render(mixed, "html"));
    t.same(await texts(".grade strong"), ["core"]);
    t.same(await shown(), ["a/fails", "a/warns", "a/known", "a/blocked", "a/errs", "a/passes", "a/skipped"]);
    t.same(await texts(".timeline .at"), ["0 ms", "12 ms", "14 ms"]);
    t.same(await texts("mark"), ["-32000"]);
    await page.getByText("a/warns", { exact: true }).click();
    t.same(await texts("mark"), ["-32000", "-32000"]);
  });

  await t.test("the filters combine", async (t) => {
    await page.selectOption("[name=status]", "fail");
    t.same(await shown(), ["a/fails", "a/warns", "a/known"]);
    await page.selectOption("[name=tier]", "strict");
    t.same(await shown(), ["a/fails", "a/known"]);
    await page.fill("[name=text]", "PENDING");
    await page.press("[name=text]", "Enter");
    t.same([await shown(), await texts("output")], [["a/known"], ["1 of 7 checks"]]);
    t.equal((await texts("section h2")).length, 1, "empty sections go too");
  });

  await t.test("a runtime has its steps and its grid of faults", async (t) => {
    await open(render(runtime, "html"));
    t.same(await texts(".steps .pill"), ["passed", "failed", "skipped"]);
    t.same(await texts(".steps mark"), ["agent_error"]);
    t.same(await texts(".grid thead th"), ["Fault", "agent_error", "timeout", "other"]);
    t.same(await texts(".grid tbody tr:first-child > *"), ["hang", "http", "stdio", ""]);
    t.same(await texts(".grid .allowed"), ["stdio", ""]);
    t.same(await texts(".grid .fail"), ["http", "stdio: nothing"]);
    await page.getByText("The 1 recorded as allowed").click();
    t.same(await texts(".grid tbody th"), ["hang", "exit at initialize", "error"]);
  });

  await t.test("the matrix can show only what differs", async (t) => {
    const other = report([passing, check("a/fails", "strict", "pass")], { label: "v2" });
    await open(renderMatrix([report(mixed.checks.slice(0, 4)), other], "html"));
    await page.selectOption("[name=status]", "differs");
    t.same(await texts("tbody tr"), [
      "a/warns hardened fail not run",
      "a/fails strict fail pass",
      "a/skipped core skip not run",
    ]);
  });

  await t.test("it follows the colour scheme", async (t) => {
    const brightness = async (colorScheme) => {
      await page.emulateMedia({ colorScheme });
      return page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)));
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
        const shape = elements.map((element) => [element.tagName, ...element.getAttributeNames()].join());
        return { shape: [...new Set(shape)].sort(), width: document.documentElement.scrollWidth };
      });
    };
    const text = `${AWKWARD[3]}${AWKWARD.join("")}${"w".repeat(300)}`;
    for (const draw of [(one) => renderMatrix([one, one], "html"), (one) => render(one, "html")]) {
      const { shape } = await inspect(draw(saturated(full, "two\nlines")));
      t.same(await inspect(draw(saturated(full, text))), { shape, width: 360 });
    }
    t.match(await page.textContent("h1"), visible(AWKWARD[3]));
  });

  t.same(complaints, [], "no page made a request, threw, or broke its own policy");

  await t.test("the policy stops a script that is not the page's own", async (t) => {
    await open(render(mixed, "html").replace("</main>", "</main><script>document.title = 'ran'</script>"));
    t.not(await page.title(), "ran");
  });
});
