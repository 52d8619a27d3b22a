// Shares out the part of an isolate's 128 MB that bodies may take.

const MIB = 2 ** 20;

/** Bodies up to this size have room set aside for them. The rest is for a call's header. */
export const ORDINARY = MIB + 64 * 1024;

/** A large upload that has run this long gives way even to another large one. */
const SLOW_MS = 3000;

/** So does an ordinary one after this long, by when its deadline should have ended it. */
const OVERDUE_MS = 12_000;

/** workerd may drop a request without running its `finally`, so every claim also expires. */
export const ABANDONED_MS = 6 * 60_000;

export interface Claim {
  bytes: number;
  readonly since: number;
  /** Drops what has been read. Unset once the body is whole, after which it is never displaced. */
  displace: (() => void) | undefined;
}

export class Memory {
  /** Oldest first. */
  readonly #claims = new Set<Claim>();
  readonly #capacity: number;
  readonly #capacityForLarge: number;
  #used = 0;
  #usedByLarge = 0;

  constructor(capacity: number, capacityForLarge: number) {
    this.#capacity = capacity;
    this.#capacityForLarge = capacityForLarge;
  }

  claim(displace?: () => void): Claim {
    const claim = { bytes: 0, since: Date.now(), displace };
    this.#claims.add(claim);
    return claim;
  }

  /**
   * Charges more bytes to a claim, or returns false. When room is short the oldest unfinished
   * uploads lose theirs: a real event arrives at once, so those that linger cannot keep it out.
   */
  grow(claim: Claim, bytes: number): boolean {
    if (!this.#claims.has(claim)) return false;
    const size = claim.bytes + bytes;
    if (!this.#fits(claim, size)) this.#makeRoom(claim, size);
    if (!this.#fits(claim, size)) return false;
    this.#resize(claim, size);
    return true;
  }

  release(claim: Claim): void {
    this.#resize(claim, 0);
    this.#claims.delete(claim);
  }

  #makeRoom(claim: Claim, size: number): void {
    const now = Date.now();
    for (const other of this.#claims) {
      if (other === claim) continue;
      const age = now - other.since;
      const outranks = size <= ORDINARY || age > (other.bytes > ORDINARY ? SLOW_MS : OVERDUE_MS);
      if (age > ABANDONED_MS || (other.displace && outranks)) {
        other.displace?.();
        this.release(other);
        if (this.#fits(claim, size)) return;
      }
    }
  }

  #fits(claim: Claim, size: number): boolean {
    return (
      this.#used - claim.bytes + size <= this.#capacity &&
      this.#usedByLarge - large(claim.bytes) + large(size) <= this.#capacityForLarge
    );
  }

  #resize(claim: Claim, size: number): void {
    this.#used += size - claim.bytes;
    this.#usedByLarge += large(size) - large(claim.bytes);
    claim.bytes = size;
  }
}

function large(bytes: number): number {
  return bytes > ORDINARY ? bytes : 0;
}

// The Worker and its objects can share an isolate, and a body is held by both while it is handed
// over, so each side has its own allowance. A third copy of one body at a time sits in wasm.
export const edgeMemory = new Memory(36 * MIB, 26 * MIB);
export const objectMemory = new Memory(36 * MIB, 26 * MIB);
