// Memory for bodies on their way out. It is apart from the memory of arriving events, so that no
// origin, however slow, can keep an event from being accepted.

import { DELIVERIES, sizeClassOf } from "./limits.ts";
import { waitFor } from "./wait.ts";

const CHECK_EVERY_MS = 1000;

// workerd may reset an object without running its `finally`, so every claim also expires: soon if
// its owner never wakes to take it, and otherwise after the longest timeout.
const UNTAKEN_MS = 5000;
const ABANDONED_MS = 6 * 60_000;

export interface Claim {
  readonly bytes: number;
  readonly destination: string;
  expiresAt: number;
}

/** The memory of one size class. */
class DeliveryPool {
  readonly #capacity: number;
  readonly #claims = new Set<Claim>();
  /** Oldest first, each with the function that wakes its owner. */
  readonly #queue = new Map<Claim, () => void>();
  readonly #heldBy = new Map<string, number>();
  #held = 0;

  constructor(capacity: number) {
    this.#capacity = capacity;
  }

  acquire(claim: Claim): Claim | Promise<Claim> {
    const { promise, resolve } = Promise.withResolvers<void>();
    const take = (): Claim => Object.assign(claim, { expiresAt: Date.now() + ABANDONED_MS });
    this.#queue.set(claim, resolve);
    this.#admit();
    if (!this.#queue.has(claim)) return take();
    return waitFor(promise, CHECK_EVERY_MS, () => this.#expire()).then(take);
  }

  release(claim: Claim): void {
    if (!this.#claims.delete(claim)) return;
    this.#add(claim.destination, -claim.bytes);
    this.#admit();
  }

  /** Forgets every claim, and wakes those that wait. */
  clear(): void {
    for (const wake of this.#queue.values()) wake();
    for (const collection of [this.#queue, this.#claims, this.#heldBy]) collection.clear();
    this.#held = 0;
  }

  /**
   * First come, first served, except that a destination which holds some memory may not take more
   * than it leaves free. Its deliveries are then passed over, and keep their order.
   */
  #admit(): void {
    const passedOver = new Set<string>();
    for (const [claim, wake] of this.#queue) {
      const { bytes, destination } = claim;
      const own = this.#heldBy.get(destination) ?? 0;
      const leftFree = this.#capacity - this.#held - bytes;
      if (passedOver.has(destination) || (own > 0 && own + bytes > leftFree)) {
        passedOver.add(destination);
        continue;
      }
      if (leftFree < 0 && this.#held > 0) return;
      this.#queue.delete(claim);
      this.#claims.add(claim);
      this.#add(destination, bytes);
      claim.expiresAt = Date.now() + UNTAKEN_MS;
      wake();
    }
  }

  #add(destination: string, bytes: number): void {
    this.#held += bytes;
    this.#heldBy.set(destination, (this.#heldBy.get(destination) ?? 0) + bytes);
  }

  #expire(): void {
    for (const claim of this.#claims) if (Date.now() > claim.expiresAt) this.release(claim);
  }
}

const pools = {
  small: new DeliveryPool(DELIVERIES.small),
  medium: new DeliveryPool(DELIVERIES.medium),
  large: new DeliveryPool(DELIVERIES.large),
};

/** Room for a body that is to be sent to this destination, at once if there is any. Never fails. */
export function reserveMemory(bytes: number, destination: string): Claim | Promise<Claim> {
  return pools[sizeClassOf(bytes)].acquire({ bytes, destination, expiresAt: 0 });
}

/** Releasing a claim again does nothing. */
export function releaseMemory(claim: Claim): void {
  pools[sizeClassOf(claim.bytes)].release(claim);
}

/** For when the wasm instance that held them is gone. */
export function releaseReservations(): void {
  for (const pool of Object.values(pools)) pool.clear();
}
