// The rules for claims that workerd drops without a word, which take too long to wait for.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Memory } from "../../src/js/memory.ts";
import { MIB } from "./support.js";

function fill(memory, count, bytes, displace) {
  for (let n = 0; n < count; n++) assert.ok(memory.grow(memory.claim(displace), bytes));
}

const hasRoomFor = (memory, bytes) => memory.grow(memory.claim(), bytes);

for (const [what, count, bytes, displace, seconds] of [
  ["a large unfinished upload", 1, 20 * MIB, () => {}, 3],
  ["ordinary unfinished uploads", 30, MIB, () => {}, 12],
  ["a whole body that was never released", 1, 20 * MIB, undefined, 360],
]) {
  test(`a large body displaces ${what} only after ${seconds} s`, (t) => {
    t.mock.timers.enable({ apis: ["Date"] });
    const memory = new Memory(36 * MIB, 26 * MIB);
    fill(memory, count, bytes, displace);

    t.mock.timers.tick(seconds * 1000);
    assert.equal(hasRoomFor(memory, 25 * MIB), false);
    t.mock.timers.tick(1);
    assert.equal(hasRoomFor(memory, 25 * MIB), true);
  });
}
