import type * as NodeCrypto from "node:crypto";
import { fill, hashInto, hashName, hostCrypto } from "./host-hash.ts";

/** Imported keys, by the index that the core gives each. */
export type HostKeys = NodeCrypto.KeyObject[];

/** A body that is too large to copy into wasm until the core needs its bytes. */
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
      if (!crypto) return false;
      this.#keys[keyIndex] ??= crypto.createSecretKey(key);
      const hmac = crypto.createHmac(hashName(digest), this.#keys[keyIndex]);
      if (before.length > 0) hmac.update(before);
      hmac.update(this.#bytes);
      if (after.length > 0) hmac.update(after);
      return fill(digest, hmac.digest("binary"));
    } catch {
      return false;
    }
  }

  sha256(digest: Uint8Array): boolean {
    return hashInto(this.#bytes, digest);
  }
}
