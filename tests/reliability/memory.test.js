// The rules of waiting for memory that take too long to see on workerd.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as settle } from "node:timers/promises";
import { releaseMemory, reserveMemory } from "../../src/js/reservations.ts";
import { UploadPool } from "../../src/js/upload-pool.ts";
import { MIB } from "./support.js";

/** Gives a function that lets so many milliseconds pass. */
function mockTime(t) {
  t.mock.timers.enable({ apis: ["Date", "setInterval"] });
  return async (ms) => {
    for (let passed = 0; passed < ms; passed += 100) t.mock.timers.tick(100);
    await settle();
  };
}

function watch(promise) {
  const state = { isWaiting: true };
  Promise.resolve(promise).then((value) => Object.assign(state, { isWaiting: false, value }));
  return state;
}

function poolFilledByOneBody() {
  const pool = new UploadPool(10 * MIB, 1000);
  const claim = pool.tryClaim(10 * MIB, () => {});
  assert.ok(pool.charge(claim, 10 * MIB));
  pool.finish(claim);
  return pool;
}

test("an upload waits 8 s for its turn, and is then refused", async (t) => {
  const pass = mockTime(t);
  const upload = watch(poolFilledByOneBody().awaitClaim(MIB, () => {}));

  await pass(7900);
  assert.equal(upload.isWaiting, true);
  await pass(100);
  assert.deepEqual(upload, { isWaiting: false, value: undefined });
});

test("the memory of an upload that workerd dropped comes back after a minute", async (t) => {
  const pass = mockTime(t);
  const pool = poolFilledByOneBody();
  await pass(59_000);
  const upload = watch(pool.awaitClaim(MIB, () => {}));

  await pass(1000);
  assert.equal(upload.isWaiting, true);
  await pass(100);
  assert.equal(upload.value.reserved, MIB);
});

test("the memory of a delivery that workerd dropped comes back", async (t) => {
  const pass = mockTime(t);
  await reserveMemory(12 * MIB, "dropped");
  const delivery = watch(reserveMemory(2 * MIB, "app"));

  await pass(360_000);
  assert.equal(delivery.isWaiting, true);
  await pass(1000);
  releaseMemory(delivery.value);
});

test("a destination whose origin does not read leaves half the memory to others", async (t) => {
  const pass = mockTime(t);
  const reserveThrice = (destination) =>
    [1, 2, 3].map(() => watch(reserveMemory(2 * MIB, destination)));

  const [stuck, healthy] = [reserveThrice("stuck"), reserveThrice("healthy")];
  await pass(0);

  const admitted = (deliveries) => deliveries.filter(({ isWaiting }) => !isWaiting).length;
  assert.deepEqual([admitted(stuck), admitted(healthy)], [2, 1]);
  for (const delivery of [...healthy, ...stuck]) {
    releaseMemory(delivery.value);
    await pass(0);
  }
});
