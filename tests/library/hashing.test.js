import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { test } from "node:test";
import { createVerifier } from "hookward";
import { failure } from "./support.js";

// One size for each way of hashing, and keys on both sides of the hashes' block sizes.
const BODY_SIZES = [100, 5000, 40_000];
const KEY_SIZES = [1, 64, 65, 128, 129];

for (const hash of ["sha1", "sha256", "sha512"]) {
  test(`HMAC with ${hash} agrees with Node's for any size of key and body`, () => {
    const scheme = {
      algorithm: `hmac-${hash}`,
      key: "text",
      signed: "before.{body}.after",
      signature: { header: "signature", encoding: "hex" },
    };
    for (const secret of KEY_SIZES.map((size) => "k".repeat(size))) {
      const verifier = createVerifier({ provider: "custom", scheme, secret, dedupe: "off" });
      for (const body of BODY_SIZES.map((size) => "b".repeat(size))) {
        const signature = createHmac(hash, secret).update(`before.${body}.after`).digest("hex");
        verifier.verifySignature(body, { signature });
        assert.throws(
          () => verifier.verifySignature(`${body}b`, { signature }),
          failure("signature_mismatch"),
        );
      }
    }
  });
}
