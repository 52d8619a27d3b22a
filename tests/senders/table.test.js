import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { PAGE, withCurrentTable } from "./table.js";

test("the provider table is current; if not, run `node tests/senders/table.js`", () => {
  const page = readFileSync(PAGE, "utf8");
  assert.equal(page, withCurrentTable(page));
});
