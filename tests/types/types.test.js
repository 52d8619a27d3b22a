// The files beside this one are compiled against the built declarations, and never run.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { root } from "../../scripts/setup/shell.mjs";
import { scratchDirectory } from "../support/program.js";

function assertCompiles(cwd, ...args) {
  const flags = [
    "--ignoreConfig",
    "--noEmit",
    "--strict",
    "--module",
    "nodenext",
    "--types",
    "node",
  ];
  const tsc = join(root, "node_modules/.bin/tsc");
  const { status, stdout } = spawnSync(tsc, [...flags, ...args], { cwd, encoding: "utf8" });
  assert.equal(status, 0, stdout);
}

test("events narrow, and every declaration compiles with no peer installed", (t) => {
  const project = scratchDirectory(t);
  const files = ["events.ts", "without-peers.ts"];
  for (const file of files) cpSync(join(import.meta.dirname, file), join(project, file));
  for (const part of ["package.json", "dist/esm"]) {
    cpSync(join(root, part), join(project, "node_modules/hookward", part), { recursive: true });
  }
  mkdirSync(join(project, "node_modules/@types"));
  symlinkSync(join(root, "node_modules/@types/node"), join(project, "node_modules/@types/node"));
  writeFileSync(join(project, "package.json"), '{ "type": "module" }');
  assertCompiles(project, "--exactOptionalPropertyTypes", ...files);
});

test("handlers and callbacks get each peer's own types", () => {
  assertCompiles(import.meta.dirname, "--skipLibCheck", "with-peers.ts");
});
