// npm run release [-- --dry-run]    tests the last commit, then publishes the tarball it tested

import { rmSync } from "node:fs";
import { TARBALL } from "./build/tarball.ts";
import { readFlags } from "./setup/flags.ts";
import { announce, ask, Failure, run } from "./setup/shell.mjs";

// npm keeps the flag for itself when it comes without the `--`, and says so in the environment.
const isDryRun = readFlags("dry-run")["dry-run"] || process.env.npm_config_dry_run === "true";
delete process.env.npm_config_dry_run;

requireCleanTree();
// Whatever is left in dist/ would be shipped.
rmSync("dist", { recursive: true, force: true });
runScript("snapshot", "--check");
runScript("lint");
runScript("test");
requireCleanTree();

announce(isDryRun ? "Rehearsing the upload; nothing will be published" : "Publishing");
run("npm", ["publish", TARBALL, `--dry-run=${isDryRun}`], { stdio: "inherit" });

function requireCleanTree(): void {
  const changes = ask("git", ["status", "--porcelain"]);
  if (changes === undefined) throw new Failure("A release is made from a git checkout.");
  if (changes) throw new Failure(`Commit or remove these changes first:\n${changes}`);
}

function runScript(...args: string[]): void {
  run("node", ["scripts/run.mjs", ...args], { stdio: "inherit" });
}
