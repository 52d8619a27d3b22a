import { mkdirSync, readdirSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { NPM_OVERRIDES } from "../setup/packages.mjs";
import { announce, root, run } from "../setup/shell.mjs";

/** The file that the packaging tests install, and that a release then publishes. */
export const TARBALL = join(root, "build/package/hookward.tgz");

/** Packs what is now in dist/. */
export function packTarball(): void {
  announce("Packing the tarball");
  const directory = dirname(TARBALL);
  rmSync(directory, { recursive: true, force: true });
  mkdirSync(directory, { recursive: true });
  const flags = ["--ignore-scripts", "--loglevel=error", ...NPM_OVERRIDES];
  run("npm", ["pack", "--pack-destination", directory, ...flags]);
  for (const name of readdirSync(directory)) renameSync(join(directory, name), TARBALL);
}
