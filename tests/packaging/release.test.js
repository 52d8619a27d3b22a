// The release script in a clone whose slow steps only record that they ran. It is always a dry
// run, and its registry is a local server.

import assert from "node:assert/strict";
import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import manifest from "../../package.json" with { type: "json" };
import { TARBALL } from "../../scripts/build/tarball.ts";
import { root } from "../../scripts/setup/shell.mjs";
import { startOrigin } from "../support/origin.js";
import { commitAll, freshClone } from "./support/clone.js";

const PASSING_TESTS = `
  import { cpSync } from "node:fs";
  import { TARBALL } from "./build/tarball.ts";
  cpSync(${JSON.stringify(TARBALL)}, TARBALL);
  console.log("ran test");`;

async function releasable(t, tests = PASSING_TESTS) {
  const registry = await startOrigin(t);
  registry.answer(404);

  const clone = freshClone(t);
  symlinkSync(join(root, "node_modules"), clone.path("node_modules"));
  clone.write({
    ".gitignore": "node_modules\nbuild/package\ndist\n",
    "scripts/snapshot.ts": 'console.log("ran snapshot", process.argv[2]);',
    "scripts/lint.ts": 'console.log("ran lint");',
    "scripts/test.ts": tests,
  });
  await commitAll(clone);

  const env = { npm_config_registry: registry.url };
  const release = (...args) => clone.run("npm", ["run", "release", ...args], env);
  return { clone, registry, release };
}

test("a dry run checks everything and uploads nothing, with or without npm's `--`", async (t) => {
  const { clone, registry, release } = await releasable(t);
  for (const args of [["--", "--dry-run"], ["--dry-run"]]) {
    clone.write({ "dist/stale.js": "" });
    const { stdout, stderr } = await release(...args);

    assert.deepEqual(stdout.match(/^ran .*/gm), ["ran snapshot --check", "ran lint", "ran test"]);
    assert.ok(stdout.includes(`+ hookward@${manifest.version}`), stdout);
    assert.match(stderr, /nothing will be published/);
    assert.equal(existsSync(clone.path("dist/stale.js")), false);
  }
  assert.deepEqual(
    registry.requests.filter(({ method }) => method !== "GET"),
    [],
  );
});

test("a failing test or an uncommitted change stops a release", async (t) => {
  const { clone, registry, release } = await releasable(t, "process.exitCode = 1;");
  await assert.rejects(release("--", "--dry-run"), { stderr: /run\.mjs test` failed/ });

  clone.write({ "pkg/src/forgotten.ts": "" });
  await assert.rejects(release("--", "--dry-run"), { stderr: /Commit .*\n.*forgotten\.ts/ });
  assert.deepEqual(registry.requests, []);
});
