// The wasm instance, which the Worker shares with every object in its isolate, and how they all
// recover when it breaks.

import * as core from "#wasm/worker/worker.js";
import module from "#wasm/worker/worker_bg.wasm";
import { releaseReservations } from "./reservations.ts";

const CHECK_EVERY_MS = 500;

core.initSync({ module });

let latest: number | undefined;

/** A stopped script runs no `finally`, and so leaves this set. */
let isInCall = false;

/** The instance's number. Asking is also what replaces one that has panicked or was stopped. */
function currentInstance(): number {
  if (isInCall) core.__wbg_reset_state();
  isInCall = false;
  const current: number = core.__worker_init_state().instanceId;
  if (current !== latest) releaseReservations();
  latest = current;
  return current;
}

/** Makes a Rust value on first use, and again in each new instance, where the old one dangles. */
export function surviving<T>(make: () => T): () => T {
  let value: T | undefined;
  let instance: number | undefined;
  return () => {
    const current = currentInstance();
    if (value === undefined || instance !== current) {
      value = make();
      instance = current;
    }
    return value;
  };
}

export type Answer = Response | Promise<Response>;

/** Makes a call that Rust may answer at once, or with a promise. `call` must do nothing else. */
export function answerFrom<T>(callee: T, call: (callee: T) => Answer): Answer {
  isInCall = true;
  try {
    const answer = call(callee);
    return answer instanceof Promise ? watched(answer) : answer;
  } finally {
    isInCall = false;
  }
}

/**
 * Settles as a promise from Rust does, or rejects if it no longer can.
 *
 * A panic drops every future. Worse, when workerd stops a script, as it does at the CPU limit,
 * nothing panics, yet no future may ever run again. So each check starts one that waits for
 * nothing, and if that has not ended by the next, the instance is replaced.
 */
export async function watched<T>(work: Promise<T>): Promise<T> {
  const instance = latest;
  const { promise, resolve, reject } = Promise.withResolvers<T>();
  let isPulseDue = false;
  const timer = setInterval(() => {
    if (isPulseDue && currentInstance() === instance) core.__wbg_reset_state();
    if (currentInstance() !== instance) return reject(new Error("the wasm instance was replaced"));
    isPulseDue = true;
    const beat = (): void => {
      isPulseDue = false;
    };
    core.pulse().then(beat, beat);
  }, CHECK_EVERY_MS);
  work.then(resolve, reject);
  try {
    return await promise;
  } finally {
    clearInterval(timer);
  }
}
