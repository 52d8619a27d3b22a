import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { WRANGLER } from "./project.js";

/** Checks what `wrangler deploy` would upload from `project`. */
export async function assertDeploysWorker(project) {
  const { stdout } = await project.run(WRANGLER, ["deploy", "--dry-run", "--outdir", "upload"]);

  assert.match(stdout, /env\.INBOX \(Inbox\) +Durable Object/);
  assert.match(readFileSync(project.path("upload/index.js"), "utf8"), /export \{[^}]*\bInbox\b/);
  const modules = readdirSync(project.path("upload")).filter((name) => name.endsWith(".wasm"));
  assert.equal(modules.length, 1);
  assert.ok(WebAssembly.validate(readFileSync(project.path(`upload/${modules[0]}`))));
}
