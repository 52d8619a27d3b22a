import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { createVerifier } from "hookward";
import { verifyWebhook } from "hookward/probb";
import { isValidWebhook } from "hookward/xberg";
import { failure, OTHER_SECRET, SECRET, standardHeaders, timedSignature } from "./support.js";

const BODY = '{"id":"evt_1","type":"report.completed"}';
const now = () => ({ t: Math.floor(Date.now() / 1000) });

describe("verifyRequest", () => {
  const verifier = createVerifier({ provider: "probb", secret: SECRET, maxBody: 1000 });
  const post = (body) =>
    new Request("https://example.com/", {
      method: "POST",
      headers: standardHeaders(BODY, now()),
      body,
      duplex: "half",
    });

  test("joins a body that arrives in pieces", async () => {
    const pieces = [BODY.slice(0, 9), BODY.slice(9)].map((piece) => Buffer.from(piece));
    const event = await verifier.verifyRequest(post(ReadableStream.from(pieces)));
    assert.deepEqual(event.json(), JSON.parse(BODY));
  });

  test("stops reading an endless body", async () => {
    const endless = new ReadableStream({ pull: (stream) => stream.enqueue(new Uint8Array(100)) });
    await assert.rejects(verifier.verifyRequest(post(endless)), failure("body_too_large"));
  });

  test("says so when the body was already read", async () => {
    const request = post(BODY);
    await request.json();
    await assert.rejects(verifier.verifyRequest(request), failure("body_not_raw", /already read/));
  });

  test("says so when given Node's request", async () => {
    await assert.rejects(
      verifier.verifyRequest({ headers: {} }),
      failure("invalid_config", /Fetch/),
    );
  });
});

test("verifyWebhook returns the event ID or throws", () => {
  const headers = new Headers(standardHeaders(BODY, now()));
  assert.equal(verifyWebhook(Buffer.from(BODY), headers, SECRET), "evt_1");
  assert.throws(() => verifyWebhook(BODY, headers, OTHER_SECRET), failure("signature_mismatch"));
  assert.throws(() => verifyWebhook(BODY, headers, undefined), failure("invalid_secret"));

  const relabelled = standardHeaders(BODY, { ...now(), id: "evt_2" });
  assert.throws(() => verifyWebhook(BODY, relabelled, SECRET), failure("id_mismatch"));
});

test("a secret removed from a list in place stops working", () => {
  const secrets = [OTHER_SECRET, SECRET];
  const headers = standardHeaders(BODY, now());
  assert.equal(verifyWebhook(BODY, headers, secrets), "evt_1");
  secrets.pop();
  assert.throws(() => verifyWebhook(BODY, headers, secrets), failure("signature_mismatch"));
});

test("isValidWebhook returns a boolean, and throws only for the receiver's faults", () => {
  const header = timedSignature(BODY, now());
  assert.equal(isValidWebhook(BODY, header, SECRET), true);
  const stale = timedSignature(BODY, { t: 1000 });
  for (const wrong of [undefined, null, "", "t=abc", header.slice(0, -1), stale]) {
    assert.equal(isValidWebhook(BODY, wrong, SECRET), false);
  }
  assert.equal(isValidWebhook(BODY, header, OTHER_SECRET), false);
  assert.throws(() => isValidWebhook(BODY, header, ""), failure("invalid_secret"));
  assert.throws(() => isValidWebhook(JSON.parse(BODY), header, SECRET), failure("body_not_raw"));
});
