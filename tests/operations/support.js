import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { provideVenv } from "../../scripts/setup/python.ts";
import { probb } from "../support/index.js";

/** The `wrapper` that `observe` needs. */
export const OBSERVED = new URL("observed.worker.js", import.meta.url);

/**
 * Replaces the faults: `unreachable` (objects' names), `alarmsStall`, `analyticsFails`, and
 * `countRows`. Gives the `calls` to objects, `rowsRead` and analytics `points` since last time.
 */
export async function observe(gateway, faults = {}) {
  const reply = await gateway.request("/observer", {
    method: "POST",
    body: JSON.stringify(faults),
  });
  return reply.json;
}

/** Sends new events, a few at a time, and gives their delivery IDs. */
export async function acceptMany(gateway, count, makeEvent = () => probb()) {
  const ids = [];
  let next = 0;
  const sender = async () => {
    while (next < count) {
      const index = next++;
      ids[index] = await gateway.accept(makeEvent(index));
    }
  };
  await Promise.all(Array.from({ length: 8 }, sender));
  return ids;
}

export const deliveryIds = (requests) => requests.map(({ headers }) => headers["webhook-id"]);

export function assertSameItems(actual, expected) {
  assert.deepEqual(actual.toSorted(), expected.toSorted());
}

export function assertError(reply, status, error) {
  assert.deepEqual([reply.status, reply.json?.error], [status, error], String(reply.body));
}

/** An origin's reply that takes a while, so that requests which may overlap do. */
export const slowly = (reply, milliseconds = 25) => {
  return () => sleep(milliseconds, reply);
};

/** The samples that Prometheus's own parser finds in the text. */
export function parseMetrics(text) {
  const script = fileURLToPath(new URL("parse-metrics.py", import.meta.url));
  const python = join(provideVenv(["prometheus-client==0.26.0"]), "python");
  return JSON.parse(execFileSync(python, [script], { input: text }));
}
