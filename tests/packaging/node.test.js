import assert from "node:assert/strict";
import { readdirSync, rmSync } from "node:fs";
import { test } from "node:test";
import { build } from "esbuild";
import manifest from "../../package.json" with { type: "json" };
import { TARBALL } from "../../scripts/build/tarball.ts";
import { provideNodes } from "../../scripts/setup/consumers.ts";
import { emptyProject, installedProject } from "./support/project.js";
import { assertProgramReceives, receiverProgram } from "./support/receiver.js";

const NODES = Object.entries(provideNodes());

const PROGRAMS = {
  "import.mjs": receiverProgram("import"),
  "require.cjs": receiverProgram("require"),
};

for (const [version, node] of NODES) {
  test(`in Node ${version}, the tarball`, async (t) => {
    const project = await installedProject(t);
    project.write(PROGRAMS);

    await t.test("loads by import", () => assertProgramReceives(project, node, "import.mjs"));

    await t.test("loads by require", () => assertProgramReceives(project, node, "require.cjs"));

    await t.test("loads where require cannot load an ES module, as in Jest", () =>
      assertProgramReceives(project, node, "--no-experimental-require-module", "require.cjs"),
    );

    await t.test("gives import and require the same classes", async () => {
      const compare = `import("hookward").then(({ WebhookError }) =>
        console.log(String(WebhookError === require("hookward").WebhookError)))`;
      assert.equal((await project.run(node, ["--eval", compare])).stdout, "true\n");
    });

    await t.test("says where hookward/worker runs when it is required", async () => {
      const required = project.run(node, ["--eval", 'require("hookward/worker")']);
      await assert.rejects(required, { stderr: /is an ES module for Cloudflare Workers/ });
    });

    for (const command of Object.keys(manifest.bin ?? {})) {
      await t.test(`runs the ${command} command`, async () => {
        const { stdout } = await project.run(node, [`node_modules/.bin/${command}`, "--help"]);
        assert.match(stdout, /usage/i);
      });
    }
  });
}

test("with install scripts allowed, the tarball needs no Rust and no other package", async (t) => {
  const project = await installedProject(t, { scripts: true });
  const installed = readdirSync(project.path("node_modules")).filter((name) => name[0] !== ".");
  assert.deepEqual(installed, ["hookward"]);

  project.write(PROGRAMS);
  await assertProgramReceives(project, process.execPath, "import.mjs");
});

test("installs beside old versions of its optional peers", async (t) => {
  const project = emptyProject(t);
  const dependencies = {};
  for (const name of Object.keys(manifest.peerDependencies)) {
    project.write({ [`old/${name}/package.json`]: JSON.stringify({ name, version: "1.0.0" }) });
    dependencies[name] = `file:old/${name}`;
  }
  project.write({ "package.json": JSON.stringify({ dependencies }), ...PROGRAMS });

  // npm refuses the whole install when an optional peer is out of range, used or not.
  await project.run("npm", ["install", "--offline", TARBALL]);
  await assertProgramReceives(project, process.execPath, "import.mjs");
});

test("esbuild bundles work with node_modules removed", async (t) => {
  const project = await installedProject(t);
  project.write(PROGRAMS);

  const bundles = [];
  for (const entry of Object.keys(PROGRAMS)) {
    for (const [format, extension] of Object.entries({ esm: "mjs", cjs: "cjs" })) {
      const outfile = `${entry}.bundle.${extension}`;
      const { warnings } = await build({
        absWorkingDir: project.directory,
        entryPoints: [entry],
        bundle: true,
        minify: true,
        platform: "node",
        format,
        outfile,
      });
      assert.deepEqual(warnings, []);
      bundles.push(outfile);
    }
  }
  rmSync(project.path("node_modules"), { recursive: true });

  for (const [version, node] of NODES) {
    for (const bundle of bundles) {
      await t.test(`${bundle} in Node ${version}`, () =>
        assertProgramReceives(project, node, bundle),
      );
    }
  }
});
