import type * as NodeCrypto from "node:crypto";

/** Imported keys, by the index that the core gives each. */
export type HostKeys = NodeCrypto.KeyObject[];

const HASH_BY_DIGEST_LENGTH: Record<number, string> = { 20: "sha1", 32: "sha256", 64: "sha512" };

let nodeCrypto: typeof NodeCrypto | undefined;

/** Not an import, so that the same file loads and bundles where there is no `node:crypto`. */
function hostCrypto(): typeof NodeCrypto | undefined {
  nodeCrypto ??= globalThis.process?.getBuiltinModule?.("node:crypto");
  return nodeCrypto;
}

/**
 * A body that stays in JavaScript, where hashing is faster, until the core needs its bytes.
 *
 * The core calls these methods. Their arrays are views of its memory, valid only during the call.
 * An exception would unwind through wasm, so a method that cannot do its work returns false and
 * the core does the work itself.
 */
export class HeldBody {
  readonly #bytes: Uint8Array;
  readonly #keys: HostKeys;

  constructor(bytes: Uint8Array, keys: HostKeys) {
    this.#bytes = bytes;
    this.#keys = keys;
  }

  get size(): number {
    return this.#bytes.length;
  }

  copyTo(target: Uint8Array): void {
    target.set(this.#bytes);
  }

  hmac(
    keyIndex: number,
    key: Uint8Array,
    before: Uint8Array,
    after: Uint8Array,
    digest: Uint8Array,
  ): boolean {
    try {
      const crypto = hostCrypto();
      const hash = HASH_BY_DIGEST_LENGTH[digest.length];
      if (!crypto || !hash) return false;
      this.#keys[keyIndex] ??= crypto.createSecretKey(key);
      const hmac = crypto.createHmac(hash, this.#keys[keyIndex]);
      if (before.length > 0) hmac.update(before);
      hmac.update(this.#bytes);
      if (after.length > 0) hmac.update(after);
      return fill(digest, hmac.digest("binary"));
    } catch {
      return false;
    }
  }

  sha256(digest: Uint8Array): boolean {
    try {
      const hash = hostCrypto()?.createHash("sha256");
      return hash !== undefined && fill(digest, hash.update(this.#bytes).digest("binary"));
    } catch {
      return false;
    }
  }
}

/** Digests come as strings because allocating a `Buffer` costs as much as hashing a kilobyte. */
function fill(digest: Uint8Array, binary: string): boolean {
  for (let i = 0; i < digest.length; i++) digest[i] = binary.charCodeAt(i);
  return binary.length === digest.length;
}
