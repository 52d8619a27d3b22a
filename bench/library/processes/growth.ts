// Prints the bytes by which live memory grows over a long run, once a short one has warmed it.

import assert from "node:assert/strict";
import { setImmediate } from "node:timers/promises";
import { createVerifier } from "hookward";
import { delivery, eventOfSize, SECRET } from "../deliveries.ts";

const [job, count] = process.argv.slice(2);

// One body for each way of hashing.
const small = delivery("stripe", eventOfSize(256));
const medium = delivery("stripe", eventOfSize(1024));
const large = delivery("stripe", eventOfSize(40_000));

function verifyOne(turn: number): void {
  const { verifier, body, headers } = turn % 100 === 0 ? large : turn % 2 === 0 ? medium : small;
  verifier.verify(body, headers);
}

/** A large body makes the verifier hand its key to Node too. */
function makeVerifier(): void {
  createVerifier({ provider: "stripe", secret: SECRET }).verifySignature(large.body, large.headers);
}

/** `external` includes wasm's memory. */
async function liveBytesAfter(turns: number): Promise<number> {
  const work = job === "verifiers" ? makeVerifier : verifyOne;
  for (let turn = 0; turn < turns; turn++) work(turn);
  assert(globalThis.gc, "Run this with --expose-gc.");
  globalThis.gc();
  // Buffers are released between turns of the event loop.
  await setImmediate();
  globalThis.gc();
  const { heapUsed, external } = process.memoryUsage();
  return heapUsed + external;
}

const warm = await liveBytesAfter(10_000);
console.log(JSON.stringify((await liveBytesAfter(Number(count))) - warm));
