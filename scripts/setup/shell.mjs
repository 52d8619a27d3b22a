import { spawnSync } from "node:child_process";
import { delimiter } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("../..", import.meta.url));

/** An expected failure, shown as its message with no stack trace. */
export class Failure extends Error {}

/**
 * Progress goes to stderr, because `npm pack --json` shares its stdout with the build.
 * @param {string} message
 */
export function announce(message) {
  console.error(`==> ${message}`);
}

/**
 * Runs a program to its end. Its output goes to stderr unless `options` says otherwise.
 * @param {string} program
 * @param {string[]} args
 * @param {import("node:child_process").SpawnSyncOptions} [options]
 */
export function run(program, args, options) {
  const { status, signal, error } = spawnSync(program, args, { stdio: [0, 2, 2], ...options });
  if (status === 0) return;
  const cause = error?.message ?? signal ?? `exit code ${status}`;
  throw new Failure(`\`${[program, ...args].slice(0, 6).join(" ")}\` failed (${cause})`);
}

/**
 * What a program prints, or `undefined` if it is missing or fails.
 * @param {string} program
 * @param {string[]} args
 */
export function ask(program, args) {
  const { status, stdout } = spawnSync(program, args, { encoding: "utf8" });
  return status === 0 ? stdout.trim() : undefined;
}

/** @param {string} directory */
export function prependToPath(directory) {
  process.env.PATH = `${directory}${delimiter}${process.env.PATH}`;
}
