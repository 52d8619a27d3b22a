// The runtimes and tools that the packaging tests load the package in.

import { createHash } from "node:crypto";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { cachedDirectory } from "../build/cache.ts";
import { installNode, NODE_MAJOR } from "./node.mjs";
import { installPackages } from "./packages.mjs";
import { root } from "./shell.mjs";

const TOOLS = join(root, "tests/packaging/tools");

/** Of the oldest line in package.json's `engines`, the first that conda-forge has. */
const OLDEST_NODE = "20.19.3";

/**
 * Returns the directory whose node_modules holds Bun, Deno, Next.js and the rest. It is in the
 * cache, so that a project made inside it finds those tools and nothing of this checkout.
 */
export function providePackagingTools(): string {
  const lockfile = readFileSync(join(TOOLS, "package-lock.json"));
  const hash = createHash("sha256").update(lockfile).digest("hex").slice(0, 32);
  return cachedDirectory(`packaging-tools-${hash}`, (directory) => {
    for (const name of ["package.json", "package-lock.json"]) {
      cpSync(join(TOOLS, name), join(directory, name));
    }
    installPackages(directory);
  });
}

/** The paths of the oldest and the newest Node that are tested, by version. */
export function provideNodes(): Record<string, string> {
  const isRunning = process.versions.node.startsWith(`${NODE_MAJOR}.`);
  return {
    [OLDEST_NODE]: installNode(OLDEST_NODE),
    [NODE_MAJOR]: isRunning ? process.execPath : installNode(),
  };
}
