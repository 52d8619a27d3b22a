import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { readFiles } from "../../scripts/build/files.ts";
import { TARBALL } from "../../scripts/build/tarball.ts";
import { providePackagingTools } from "../../scripts/setup/consumers.ts";
import { root } from "../../scripts/setup/shell.mjs";
import { emptyProject, installedProject } from "./support/project.js";
import { SUBPATHS } from "./support/subpaths.js";

const bin = join(providePackagingTools(), "node_modules/.bin");

test("publint finds no error or warning", async (t) => {
  const args = ["run", TARBALL, "--strict", "--level", "warning"];
  const { stdout } = await emptyProject(t).run(join(bin, "publint"), args);
  assert.match(stdout, /All good/);
});

test("every subpath has the right types in every resolution mode", async (t) => {
  const project = emptyProject(t);
  // Through a file, because attw exits before a pipe has taken all of a long report.
  const command = '"$0" "$1" --format json > report.json || { cat report.json; exit 1; }';
  await project.run("sh", ["-c", command, join(bin, "attw"), TARBALL]);

  const { analysis } = JSON.parse(readFileSync(project.path("report.json"), "utf8"));
  assert.deepEqual(analysis.problems, []);
  const typed = Object.values(analysis.entrypoints).filter(({ hasTypes }) => hasTypes);
  const checked = typed.map(({ subpath }) => join("hookward", subpath));
  assert.deepEqual(
    checked.filter((path) => !path.endsWith(".json")),
    SUBPATHS,
  );
});

test("holds the build, the licences and the README, and no path of the builder's", async (t) => {
  const project = await installedProject(t);
  const files = readFiles(project.path("node_modules/hookward"));

  const outsideDist = [...files.keys()].filter((name) => !name.startsWith("dist/")).sort();
  assert.deepEqual(outsideDist, ["LICENSE-APACHE", "LICENSE-MIT", "README.md", "package.json"]);
  for (const part of ["esm", "worker"]) {
    assert.match(String(files.get(`dist/${part}/THIRD-PARTY-LICENSES.txt`)), /^ed25519-dalek \d/m);
  }
  for (const [name, contents] of files) {
    for (const path of [root, join(homedir(), ".cargo")]) {
      assert.equal(contents.includes(path), false, `${name} holds ${path}`);
    }
  }
});
