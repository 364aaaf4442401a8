import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

const NAMES = ["google-chrome", "chromium", "chromium-browser"];
const ON_MACOS = "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome";
const onPath = NAMES.flatMap((name) =>
  process.env.PATH.split(delimiter).map((folder) => join(folder, name)),
);

export const executablePath = process.env.CHROME_BIN || [...onPath, ON_MACOS].find(existsSync);

/** For pages on disk: no host name resolves. */
export function launch() {
  const args = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"];
  return chromium.launch({ executablePath, args });
}
