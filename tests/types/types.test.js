// The files beside this one are compiled against the built declarations, and never run.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { root } from "../../scripts/setup/shell.mjs";
import { scratchDirectory } from "../support/program.js";

const FLAGS = ["--noEmit", "--strict", "--module", "nodenext", "--types", "node"];

/** Compiles in a project of its own, which holds a copy of the package and only these peers. */
function assertCompiles(t, { files, peers = [], flags }) {
  const cwd = scratchDirectory(t);
  const modules = join(cwd, "node_modules");
  writeFileSync(join(cwd, "package.json"), '{ "type": "module" }');
  for (const file of files) cpSync(join(import.meta.dirname, file), join(cwd, file));
  for (const part of ["package.json", "dist/esm"]) {
    cpSync(join(root, part), join(modules, "hookward", part), { recursive: true });
  }
  mkdirSync(join(modules, "@types"));
  for (const name of ["@types/node", ...peers]) {
    symlinkSync(join(root, "tests/node_modules", name), join(modules, name));
  }

  const tsc = join(root, "node_modules/.bin/tsc");
  const { status, stdout } = spawnSync(tsc, [...FLAGS, ...flags, ...files], {
    cwd,
    encoding: "utf8",
  });
  assert.equal(status, 0, stdout);
}

test("events narrow, and every declaration compiles with no peer installed", (t) => {
  assertCompiles(t, {
    files: ["events.ts", "without-peers.ts"],
    flags: ["--exactOptionalPropertyTypes"],
  });
});

test("handlers and callbacks get each peer's own types", (t) => {
  const peers = ["@types/express", "@types/pg", "fastify", "hono"];
  assertCompiles(t, { files: ["with-peers.ts"], peers, flags: ["--skipLibCheck"] });
});
