// How a new project gets the very Hookward that is running.

import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { createTar } from "nanotar";
import manifest from "../../../../package.json" with { type: "json" };

/** This code runs from dist/cli. */
const PACKAGE_ROOT = fileURLToPath(new URL("../..", import.meta.url));

export interface Dependency {
  /** The value under `dependencies`. */
  specifier: string;
  files: Record<string, Uint8Array>;
}

/**
 * A copy that came from a registry is named by its version. Any other is packed into the project:
 * a tarball's path or npx's cache would not outlive this machine, and a git URL needs Rust.
 */
export function hookwardDependency(): Dependency {
  if (cameFromRegistry()) return { specifier: `^${manifest.version}`, files: {} };
  const path = `vendor/hookward-${manifest.version}.tgz`;
  return { specifier: `file:${path}`, files: { [path]: packSelf() } };
}

function cameFromRegistry(): boolean {
  const record = join(PACKAGE_ROOT, "..", ".package-lock.json");
  if (!existsSync(record)) return false;
  const installed = JSON.parse(readFileSync(record, "utf8")).packages?.["node_modules/hookward"];
  return /^https?:.*\/hookward\/-\/hookward-[^/]+\.tgz$/.test(installed?.resolved ?? "");
}

function packSelf(): Uint8Array {
  const { scripts, devDependencies, ...shipped } = manifest;
  const entries = manifest.files.flatMap((entry) => filesAt(join(PACKAGE_ROOT, entry)));
  const files = [
    { name: "package/package.json", data: JSON.stringify(shipped, null, 2) },
    ...entries.map((path) => ({
      name: `package/${relative(PACKAGE_ROOT, path).replaceAll(sep, "/")}`,
      data: readFileSync(path),
    })),
  ];
  return gzipSync(createTar(files, { attrs: { mode: "644" } }));
}

function filesAt(path: string): string[] {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats ? [path] : [];
  return readdirSync(path).flatMap((name) => filesAt(join(path, name)));
}
