import { setTimeout as sleep } from "node:timers/promises";

/** Polls until `condition` gives something truthy, and returns that. */
export async function until(condition, { what = String(condition), timeout = 30_000 } = {}) {
  const deadline = Date.now() + timeout;
  for (let pause = 5; ; pause = Math.min(pause * 2, 100)) {
    const result = await condition();
    if (result) return result;
    if (Date.now() > deadline) throw new Error(`Waited ${timeout} ms in vain for ${what}`);
    await sleep(pause);
  }
}
