import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { delimiter, join } from "node:path";
import { announce, ask, Failure, root, run } from "./shell.mjs";

const NAMES = ["chromium", "chromium-browser", "google-chrome-stable", "google-chrome"];
const MACOS_CHROME = "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome";

/** The browser in `CHROMIUM_PATH`, or else one on the PATH or where its installer puts it. */
export function findChromium(): string | undefined {
  const { CHROMIUM_PATH, PATH = "" } = process.env;
  if (CHROMIUM_PATH) {
    if (existsSync(CHROMIUM_PATH)) return CHROMIUM_PATH;
    throw new Failure(`CHROMIUM_PATH is ${CHROMIUM_PATH}, which does not exist.`);
  }
  const onPath = NAMES.flatMap((name) => PATH.split(delimiter).map((dir) => join(dir, name)));
  // Asking for its version passes over Ubuntu's stub, which only says to install a snap.
  const found = [...onPath, MACOS_CHROME].find((path) => ask(path, ["--version"]));
  if (found) return found;

  const { chromium } = createRequire(join(root, "tests/package.json"))("playwright-core");
  const downloaded: string = chromium.executablePath();
  return existsSync(downloaded) ? downloaded : undefined;
}

/** Sets `CHROMIUM_PATH` for the browser tests, installing Chromium first if there is none. */
export function provideChromium(): void {
  process.env.CHROMIUM_PATH = findChromium() ?? installChromium();
}

function installChromium(): string {
  if (process.getuid?.() === 0 && ask("apt-get", ["--version"])) {
    announce("Installing Chromium with apt-get (once)");
    const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" };
    const packages = ["chromium", "fonts-dejavu-core"];
    run("apt-get", ["update", "-qq"]);
    run("apt-get", ["install", "-qq", "--no-install-recommends", ...packages], { env });
  }
  if (!findChromium()) {
    announce("Downloading Playwright's Chromium (once); set CHROMIUM_PATH to use your own");
    run(join(root, "tests/node_modules/.bin/playwright-core"), [
      "install",
      "--no-shell",
      "chromium",
    ]);
  }
  const path = findChromium();
  if (!path) throw new Failure("Install Chromium or Chrome, or set CHROMIUM_PATH to one.");
  return path;
}
