// Usage, after a build: node scripts/screenshot.js REPORT.html [OUT.png]
import { fileURLToPath, pathToFileURL } from "node:url";
import { executablePath, launch } from "../dist/test/report/browser.js";

const [report, path = fileURLToPath(new URL("../docs/report.png", import.meta.url))] =
  process.argv.slice(2);
if (!report || !executablePath) {
  console.error(
    report
      ? "No browser found: run .ci/install-browser."
      : "Usage: screenshot.js REPORT.html [OUT.png]",
  );
  process.exit(2);
}

const browser = await launch();
try {
  const page = await browser.newPage({ viewport: { width: 1080, height: 1085 }, offline: true });
  await page.goto(pathToFileURL(report).href);
  await page.screenshot({ path });
} finally {
  await browser.close();
}
