import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { assertDocumented } from "../support/openapi.js";
import { generateTypes, TYPES_FILE } from "./types.js";

test("the committed types are those of the document", async () => {
  const fresh = readFileSync(TYPES_FILE, "utf8") === (await generateTypes());
  assert.ok(fresh, "The types are stale: run `node tests/openapi/write-types.js`");
});

test("a reply that strays from the document fails the tests", () => {
  const job = {
    id: "1",
    count: 2,
    processed: 0,
    done: false,
    dryRun: false,
    createdAt: "2026-01-01T00:00:00.000Z",
    finishedAt: null,
  };
  const error = { error: "not_found", message: "No such job.", requestId: "1" };
  const check = (status, json, { type = "application/json", path = "replays/1" } = {}) => {
    const reply = { status, json, headers: { "content-type": type } };
    assertDocumented("GET", `/admin/api/${path}`, reply);
  };

  check(200, job);
  check(404, error);
  check(200, { events: [], nextCursor: null }, { path: "events?limit=1" });
  assert.throws(() => check(200, { ...job, extra: 1 }), /unevaluated properties/);
  assert.throws(() => check(200, { ...job, done: undefined }), /required property 'done'/);
  assert.throws(() => check(200, { ...job, createdAt: "yesterday" }), /date-time/);
  assert.throws(() => check(401, error), /allowed values/);
  assert.throws(() => check(202, job), /Undocumented status/);
  assert.throws(() => check(200, job, { type: "text/html" }), /Undocumented content type/);
  assert.throws(() => check(200, job, { path: "jobs/1" }), /Undocumented route/);
});
