import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { describe, test } from "node:test";
import { createVerifier } from "hookward";
import {
  AT,
  failure,
  githubHeaders,
  SECRET,
  standardHeaders,
  stripeHeaders,
  xbergHeaders,
} from "./support.js";

const verifier = (provider, options) => createVerifier({ provider, secret: SECRET, ...options });
const text = (body) => (body.constructor === Object ? JSON.stringify(body) : body);
const receiver = (provider, sign) => (body, options) =>
  verifier(provider, options).verify(text(body), sign(text(body)), AT);

const probb = receiver("probb", standardHeaders);
const xberg = receiver("xberg", xbergHeaders);
const stripe = receiver("stripe", stripeHeaders);

describe("probb", () => {
  const base = { id: "evt_1", type: "report.completed" };

  test("gives the ID, type, subject and time", () => {
    const event = probb({ ...base, schemaVersion: 1, data: { batchId: "b", reportId: "r" } });
    const { id, dedupeKey, type, subject, signedAt } = event;
    assert.deepEqual(
      { id, dedupeKey, type, subject, signedAt },
      { id: "evt_1", dedupeKey: "evt_1", type: base.type, subject: "r", signedAt: AT.now },
    );
    assert.equal(probb({ ...base, data: { reportId: null, interviewId: "i" } }).subject, "i");
  });

  test("passes what is unknown or null", () => {
    const body = { ...base, type: "new.kind", schemaVersion: 9, data: null, extra: [1] };
    assert.equal(probb(body).type, "new.kind");
  });

  test("refuses a signed body that is not its envelope", () => {
    const wrong = [{ id: "evt_1" }, { type: "a" }, { ...base, id: 1 }, { ...base, data: [] }];
    for (const body of [...wrong, "", "[]", "null", "{", `${text(base)} x`]) {
      assert.throws(() => probb(body), failure("invalid_envelope"));
      verifier("probb").verifySignature(text(body), standardHeaders(text(body)), AT);
    }
  });

  test("refuses an ID that differs from the header's, as the receiver will parse it", () => {
    for (const body of [{ ...base, id: "evt_2" }, '{"id":"evt_1","type":"a","id":"evt_2"}']) {
      assert.throws(() => probb(body), { code: "id_mismatch", status: 400 });
    }
    assert.equal(probb('{"\\u0069d":"evt\\u005f1","type":"a"}').id, "evt_1");
  });

  test("checks the signature before the JSON", () => {
    assert.throws(
      () => verifier("probb").verify("{", standardHeaders("}"), AT),
      failure("signature_mismatch"),
    );
  });
});

describe("xberg", () => {
  test("gives the ID, type and subject", () => {
    const event = xberg({ event: "job.completed", event_id: "e", job_id: "j" });
    assert.deepEqual([event.dedupeKey, event.type, event.subject], ["e", "job.completed", "j"]);
    assert.equal(xberg({ event: "a", event_id: "e", auto_tune_job_id: "t" }).subject, "t");
    assert.equal(xberg({ event: "a", event_id: "e", crawl_job_id: "c" }).subject, "c");
  });

  test("needs an ID on every event but a test", () => {
    assert.throws(() => xberg({ event: "job.failed" }), failure("invalid_envelope", /event_id/));
    assert.equal(xberg({ event: "test", timestamp: 5 }).dedupeKey, null);
  });
});

describe("dedupe keys", () => {
  const sha256 = (body) => createHash("sha256").update(body).digest("hex");

  test("keep every digit of a number", () => {
    assert.equal(stripe('{"id":12345678901234567891}').dedupeKey, "12345678901234567891");
  });

  test("are null where two events could share one, and the event still passes", () => {
    const doubtful = [
      '{"id":""}',
      '{"id":null}',
      '{"id":true}',
      '{"id":{}}',
      '{"id":"\\ud800"}',
      '{"id":"a","id":"b"}',
      '{"data":{"id":"a"}}',
      `{"id":"${"a".repeat(1025)}"}`,
      Buffer.from('{"id":"\xff"}', "latin1"),
      "id=1",
    ];
    for (const body of doubtful) assert.equal(stripe(body).dedupeKey, null, String(body));
  });

  test("survive oddities elsewhere in the body", () => {
    const odd = [
      '{"\\ud800":"\\udc00","n":1e999,"id":"a"}',
      '\ufeff {"id":"a"}',
      Buffer.from('{"name":"\xe9","id":"a"}', "latin1"),
    ];
    for (const body of odd) assert.equal(stripe(body).dedupeKey, "a", String(body));
  });

  test("hold the body's hash where the ID is unsigned", () => {
    for (const body of ['{"action":"opened"}', `{"action":"opened"${" ".repeat(5000)}}`]) {
      const headers = githubHeaders(body, { "x-github-delivery": "d", "x-github-event": "issues" });
      const event = verifier("github").verify(body, headers);
      assert.deepEqual([event.id, event.type, event.signedAt], ["d", "issues.opened", null]);
      assert.equal(event.dedupeKey, `d:sha256:${sha256(body)}`);
      assert.equal(verifier("github").verify(body, githubHeaders(body)).dedupeKey, null);
    }
  });

  test("follow the dedupe option", () => {
    const body = '{"id":"a"}';
    assert.equal(stripe(body, { dedupe: "body" }).dedupeKey, `sha256:${sha256(body)}`);
    assert.equal(stripe(body, { dedupe: "off" }).dedupeKey, null);
  });
});

test("a subject pointer reaches through arrays and escaped names", () => {
  const body = { data: { "a/b": [{ id: 1 }, { id: 2 }, { id: 3 }] } };
  assert.equal(stripe(body, { subject: "/data/a~1b/1/id" }).subject, "2");
  assert.equal(stripe(body, { subject: "/data/a~1b/3/id" }).subject, null);
});

test("JSON may nest 512 deep, and brackets in strings do not count", () => {
  const nested = (depth) =>
    `{"id":"a","x":${"[".repeat(depth - 1)}${"]".repeat(depth - 1)},"y":[]}`;
  assert.equal(stripe(nested(512)).id, "a");
  assert.equal(stripe({ id: "a", text: '"['.repeat(2000) }).id, "a");
  for (const depth of [513, 400_000]) {
    assert.throws(() => stripe(nested(depth)), failure("invalid_envelope", /512/));
  }
});

test("json() on a body that is not JSON is invalid_envelope, without quoting it", () => {
  assert.throws(stripe("payload=private").json, failure("invalid_envelope", /^(?!.*private)/));
});
