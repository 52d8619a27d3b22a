import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { dirname, join, relative } from "node:path";

/** File contents by relative path. */
export type Files = Map<string, Uint8Array | string>;

/** Every file under `directory`, relative to it. */
export function listFiles(directory: string): string[] {
  return readdirSync(directory, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(directory, join(entry.parentPath, entry.name)));
}

export function readFiles(directory: string): Files {
  return new Map(listFiles(directory).map((name) => [name, readFileSync(join(directory, name))]));
}

/**
 * Makes `directory` hold exactly `files`. A running test or `wrangler dev` may be reading it, so
 * unchanged files are left alone and changed ones are replaced in one step.
 */
export function writeFiles(directory: string, files: Files): void {
  for (const [name, contents] of files) {
    const path = join(directory, name);
    if (existsSync(path) && readFileSync(path).equals(Buffer.from(contents))) continue;
    const draft = `${path}.${process.pid}`;
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(draft, contents);
    renameSync(draft, path);
  }
  for (const name of listFiles(directory)) {
    if (!files.has(name)) rmSync(join(directory, name));
  }
}
