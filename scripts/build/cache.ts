import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  utimesSync,
} from "node:fs";
import { join } from "node:path";
import { cacheDirectory } from "../setup/tools.mjs";

const BUILDS = join(cacheDirectory, "builds");
const KEEP_UNUSED_MS = 14 * 24 * 60 * 60 * 1000;

/** Returns the directory cached under `key`, first calling `fill` to make it if there is none. */
export function cachedDirectory(key: string, fill: (directory: string) => void): string {
  const entry = join(BUILDS, key);
  if (existsSync(entry)) {
    utimesSync(entry, new Date(), new Date());
    return entry;
  }

  mkdirSync(BUILDS, { recursive: true });
  pruneUnused();
  const draft = mkdtempSync(join(BUILDS, "draft-"));
  try {
    fill(draft);
    renameSync(draft, entry);
  } catch (error) {
    rmSync(draft, { recursive: true, force: true });
    // Another clone may have finished the same build first.
    if (!existsSync(entry)) throw error;
  }
  return entry;
}

function pruneUnused(): void {
  for (const name of readdirSync(BUILDS)) {
    const entry = join(BUILDS, name);
    const lastUsed = statSync(entry, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (Date.now() - lastUsed > KEEP_UNUSED_MS) rmSync(entry, { recursive: true, force: true });
  }
}
