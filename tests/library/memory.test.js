import assert from "node:assert/strict";
import { test } from "node:test";
import { createVerifier } from "hookward";
import { AT, failure, xbergHeaders } from "./support.js";

// The package keeps its instance to itself, so catch the memory as it is instantiated.
let memory;
WebAssembly.Instance = class extends WebAssembly.Instance {
  constructor(...args) {
    super(...args);
    memory = this.exports.memory;
  }
};

const tenant = (n) => createVerifier({ provider: "xberg", secret: `secret ${n}` });

test("verifySignature never copies a large body into wasm, nor verify a forged one", () => {
  const verifier = createVerifier({ provider: "xberg", secret: "secret", maxBody: 2 ** 25 });
  const body = Buffer.alloc(2 ** 24);
  verifier.verifySignature(body, xbergHeaders(body, { key: "secret" }), AT);
  assert.throws(() => verifier.verify(body, xbergHeaders(body), AT), failure("signature_mismatch"));
  assert.ok(memory.buffer.byteLength < body.length / 2);
});

test("memory is flat however many verifiers are made and dropped", () => {
  for (let n = 0; n < 3000; n++) tenant(n);
  const warm = memory.buffer.byteLength;
  for (let n = 0; n < 20_000; n++) tenant(n);
  assert.ok(memory.buffer.byteLength <= warm + 2 ** 17);
});

test("each of thousands of live verifiers keeps to its own secret", () => {
  const tenants = Array.from({ length: 2500 }, (_, n) => tenant(n));
  const signedFor = (n) => xbergHeaders("{}", { key: `secret ${n}` });
  for (const [n, verifier] of tenants.entries()) {
    verifier.verifySignature("{}", signedFor(n), AT);
    assert.throws(
      () => verifier.verifySignature("{}", signedFor(n + 1024), AT),
      failure("signature_mismatch"),
    );
  }
});
