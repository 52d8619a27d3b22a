import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { announce, run } from "./shell.mjs";

/** npm hands its flags down to scripts: `npm pack --dry-run` must still really install. */
export const NPM_OVERRIDES = ["--no-dry-run", "--no-global", "--no-json", "--include=dev"];

/**
 * Runs `npm ci` in `directory` unless what is installed there already matches the lockfile.
 * @param {string} directory
 * @param {string[]} [flags]
 */
export function installPackages(directory, flags = []) {
  if (matchesLockfile(directory)) return;
  announce(`Installing npm packages in ${resolve(directory)}`);
  run("npm", ["ci", "--prefer-offline", "--no-audit", ...NPM_OVERRIDES, ...flags], {
    cwd: directory,
  });
}

/** @param {string} directory */
function matchesLockfile(directory) {
  // npm writes this record when an install has finished.
  const record = join(directory, "node_modules/.package-lock.json");
  if (!existsSync(record)) return false;
  const installed = readPackages(record);
  return Object.entries(readPackages(join(directory, "package-lock.json")))
    .filter(([path]) => path.startsWith("node_modules/"))
    .every(([path, { version, optional }]) =>
      path in installed ? installed[path]?.version === version : optional,
    );
}

/**
 * @param {string} lockfile
 * @returns {Record<string, { version?: string, optional?: boolean }>}
 */
function readPackages(lockfile) {
  return JSON.parse(readFileSync(lockfile, "utf8")).packages;
}
