// Prints the bytes by which live memory grows over a long run, once a short one has warmed it.

import assert from "node:assert/strict";
import { setImmediate } from "node:timers/promises";
import { createVerifier } from "hookward";
import { delivery, eventOfSize } from "../deliveries.ts";

const [job, count] = process.argv.slice(2);

// One body is hashed in wasm and the other by Node.
const small = delivery("stripe", eventOfSize(256));
const large = delivery("stripe", eventOfSize(1024));

function verifyOne(turn: number): void {
  const { verifier, body, headers } = turn % 2 === 0 ? small : large;
  verifier.verify(body, headers);
}

/** Verifying a large body makes the verifier hand its key to Node too. */
function makeVerifier(turn: number): void {
  const verifier = createVerifier({ provider: "stripe", secret: `whsec_${turn}` });
  verifier.verify(large.body, verifier.sign(large.body));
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
