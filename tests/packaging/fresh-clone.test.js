import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";

const run = promisify(execFile);
const root = join(import.meta.dirname, "../..");

/** What a clone would hold if the working tree were committed. */
async function freshClone(t) {
  const clone = mkdtempSync(join(tmpdir(), "hookward clone "));
  t.after(() => rmSync(clone, { recursive: true, force: true }));
  const list = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"];
  const { stdout } = await run("git", list, { cwd: root });
  for (const path of stdout.split("\0").filter((path) => path && existsSync(join(root, path)))) {
    cpSync(join(root, path), join(clone, path));
  }
  return clone;
}

test("a bare `wrangler deploy --dry-run` builds the Worker on a fresh clone", async (t) => {
  const clone = await freshClone(t);
  for (const generated of ["node_modules", "build", "dist"]) {
    assert.equal(existsSync(join(clone, generated)), false, generated);
  }

  const wrangler = join(root, "node_modules/.bin/wrangler");
  const upload = join(clone, "upload");
  const { stdout } = await run(wrangler, ["deploy", "--dry-run", "--outdir", upload], {
    cwd: clone,
  });

  assert.match(stdout, /env\.INBOX \(Inbox\) +Durable Object/);
  assert.match(readFileSync(join(upload, "index.js"), "utf8"), /export \{[^}]*\bInbox\b/);
  const modules = readdirSync(upload).filter((name) => name.endsWith(".wasm"));
  assert.equal(modules.length, 1);
  const wasm = readFileSync(join(upload, modules[0]));
  assert.ok(WebAssembly.validate(wasm));
  assert.equal(wasm.includes(join(homedir(), ".cargo")), false, "holds the builder's paths");
});
