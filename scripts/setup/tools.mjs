// Tools live in the user's cache directory under versioned names, so that all clones share them.

import { existsSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { announce, ask, run } from "./shell.mjs";

export const cacheDirectory = join(
  process.env.XDG_CACHE_HOME || join(homedir(), ".cache"),
  "hookward",
);

// Written last, so that an interrupted install is done again. Installing elsewhere and renaming
// would not do: conda packages record their own location.
const MARKER = ".installed";

/** @param {string} name */
export function hasTool(name, cache = cacheDirectory) {
  return existsSync(join(cache, name, MARKER));
}

/**
 * Returns a cached tool's `bin` directory, installing the tool first if need be.
 * @param {string} name
 * @param {(prefix: string) => void} install
 */
export function provideTool(name, install, cache = cacheDirectory) {
  const prefix = join(cache, name);
  if (!hasTool(name, cache)) {
    announce(`Installing ${name} into ${cache} (once)`);
    rmSync(prefix, { recursive: true, force: true });
    install(prefix);
    writeFileSync(join(prefix, MARKER), "");
  }
  return join(prefix, "bin");
}

export function hasMicromamba() {
  return ask("micromamba", ["--version"]) !== undefined;
}

/**
 * @param {string} prefix
 * @param {string[]} packages
 */
export function installFromCondaForge(prefix, packages) {
  const channel = ["--override-channels", "--channel", "conda-forge"];
  run("micromamba", ["create", "--yes", "--quiet", "--prefix", prefix, ...channel, ...packages]);
}
