import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { runInNewContext } from "node:vm";
import { createVerifier } from "hookward";
import {
  AT,
  failure,
  hmac,
  KEY,
  OTHER_SECRET,
  SECRET,
  standardHeaders,
  T,
  timedSignature,
  xbergHeaders,
} from "./support.js";

const standard = createVerifier({ provider: "standard-webhooks", secret: SECRET });
const xberg = createVerifier({ provider: "xberg", secret: SECRET });
const BODY = '{"id":"evt_1","type":"report.completed"}';
const HEADERS = standardHeaders(BODY);

const checkStandard = (changes) => standard.verifySignature(BODY, { ...HEADERS, ...changes }, AT);
const checkXberg = (header) => xberg.verifySignature(BODY, { "x-webhook-signature": header }, AT);

describe("bodies", () => {
  test("may be a string, bytes, a view into a larger buffer or another realm's bytes", () => {
    const bytes = new TextEncoder().encode(BODY);
    const foreign = runInNewContext("Uint8Array.from(bytes)", { bytes });
    const view = Buffer.from(`xx${BODY}xx`).subarray(2, -2);
    for (const body of [BODY, bytes, bytes.buffer, view, foreign, foreign.buffer]) {
      assert.equal(standard.verify(body, HEADERS, AT).type, "report.completed");
    }
  });

  test("that were parsed are body_not_raw, and the message names the fix", () => {
    for (const body of [JSON.parse(BODY), [], undefined, null, 1, Promise.resolve(BODY)]) {
      assert.throws(
        () => standard.verify(body, HEADERS, AT),
        failure("body_not_raw", /express\.raw/),
      );
    }
  });

  test("need be neither UTF-8 nor present", () => {
    for (const body of [Buffer.from([0xff, 0xfe]), Buffer.alloc(0)]) {
      standard.verifySignature(body, standardHeaders(body), AT);
      xberg.verifySignature(body, xbergHeaders(body), AT);
    }
    const signed = standardHeaders(Buffer.from([0xff, 0xfe]));
    assert.throws(
      () => standard.verifySignature(Buffer.from([0xfe, 0xff]), signed, AT),
      failure("signature_mismatch"),
    );
  });

  test("keep their escapes, line ends and emoji", () => {
    const body = Buffer.from('{\r\n"type":"a\\u001Bb","note":"🎉"\r\n}\r\n');
    const event = standard.verify(body, standardHeaders(body), AT);
    assert.deepEqual(Buffer.from(event.body), body);
    assert.equal(event.type, "a\u001bb");
    assert.equal(event.json().note, "🎉");
  });

  test("pass at the limit, and one byte more is refused before any header is read", () => {
    const body = Buffer.alloc(1024 * 1024);
    standard.verifySignature(body, standardHeaders(body), AT);
    assert.throws(
      () => standard.verify(Buffer.alloc(body.length + 1), {}),
      failure("body_too_large"),
    );
    const small = createVerifier({ provider: "xberg", secret: SECRET, maxBody: 3 });
    assert.throws(() => small.verify("éé", {}), { code: "body_too_large", status: 413 });
  });
});

describe("headers", () => {
  test("are found in any letter case and any container", () => {
    const upper = Object.entries(HEADERS).map(([name, value]) => [name.toUpperCase(), value]);
    const distinct = Object.entries(HEADERS).map(([name, value]) => [name, [value]]);
    for (const headers of [
      new Headers(upper),
      Object.fromEntries(upper),
      Object.fromEntries(distinct),
    ]) {
      standard.verifySignature(BODY, headers, AT);
    }
    checkStandard({ get: "a header that is named like a method", "webhook-timestamp": T });
  });

  test("that are absent or blank are missing_header, by name", () => {
    for (const name of Object.keys(HEADERS)) {
      for (const value of [undefined, "", " "]) {
        assert.throws(
          () => checkStandard({ [name]: value }),
          failure("missing_header", RegExp(name)),
        );
      }
    }
  });

  test("sent twice pass if one signature matches", () => {
    const good = HEADERS["webhook-signature"];
    const bad = standardHeaders("another body")["webhook-signature"];
    checkStandard({ "webhook-signature": [good, bad] });
    checkStandard({ "webhook-signature": `${bad}, ${good}` });
    checkStandard({ "Webhook-Signature": bad });
    checkXberg([timedSignature(BODY), timedSignature("another body", { t: T + 1 })]);
    checkXberg([timedSignature("another body", { t: 1 }), timedSignature(BODY)]);
  });

  test("cannot lend a fresh timestamp to a stale signature", () => {
    const stale = timedSignature(BODY, { t: T - 1000 });
    for (const header of [`t=${T},${stale}`, `${stale},t=${T}`]) {
      assert.throws(() => checkXberg(header), failure("signature_mismatch"));
    }
  });

  test("may list unknown and malformed entries beside the match", () => {
    const good = HEADERS["webhook-signature"];
    checkStandard({ "webhook-signature": `v9,abc junk v1,*** v1, ${good}` });
    assert.throws(
      () => checkStandard({ "webhook-signature": `${good},junk` }),
      failure("signature_mismatch"),
    );
    assert.throws(
      () => checkStandard({ "webhook-signature": good.replace("v1,", "v0,") }),
      failure("malformed_header"),
    );
  });

  test("with hex of 0, 63 or 65 digits are a mismatch", () => {
    const good = timedSignature(BODY);
    for (const header of [`t=${T},v1=`, good.slice(0, -1), good.slice(0, -2), `${good}0`]) {
      assert.throws(() => checkXberg(header), failure("signature_mismatch"));
    }
  });

  test("past the limits are malformed_header", () => {
    const wrong = (count) => `,v1=${"0".repeat(64)}`.repeat(count);
    checkXberg(timedSignature(BODY) + wrong(31));
    assert.throws(
      () => checkXberg(timedSignature(BODY) + wrong(32)),
      failure("malformed_header", /32/),
    );
    assert.throws(
      () => checkXberg(timedSignature(BODY) + wrong(5000)),
      failure("malformed_header", /8192/),
    );
    const times = [1, 2, 3, 4].map((n) => `t=${T + n},`).join("");
    assert.throws(
      () => checkXberg(times + timedSignature(BODY)),
      failure("malformed_header", /4 time/),
    );
  });

  test("may have dots in the ID, but cannot take the start of the body into it", () => {
    checkStandard(standardHeaders(BODY, { id: `evt.${T}.1` }));
    const [start, rest] = ['{"name":"a', 'forged"}'];
    const headers = {
      ...standardHeaders(`${start}.${T}.${rest}`),
      "webhook-id": `evt_1.${T}.${start}`,
    };
    assert.throws(() => standard.verify(rest, headers, AT), failure("malformed_header"));
  });

  test("cannot spill into one another", () => {
    assert.throws(() => checkStandard({ "webhook-id": "evt_1\0=x" }), failure("malformed_header"));
  });
});

describe("time", () => {
  test("passes up to 300 s either way, inclusive", () => {
    const check = (t, ms = 0) =>
      xberg.verifySignature(BODY, xbergHeaders(BODY, { t }), { now: new Date(T * 1000 + ms) });
    check(T - 300, 999);
    check(T + 300);
    assert.throws(() => check(T - 301), failure("timestamp_too_old", /301 s old/));
    assert.throws(() => check(T + 301, 999), failure("timestamp_in_future"));
  });

  test("follows the tolerance option", () => {
    const strict = createVerifier({ provider: "xberg", secret: SECRET, tolerance: 0 });
    strict.verifySignature(BODY, xbergHeaders(BODY), AT);
    assert.throws(
      () => strict.verifySignature(BODY, xbergHeaders(BODY, { t: T - 1 }), AT),
      failure("timestamp_too_old"),
    );
  });

  test("that is not a plain number is malformed_header, however well signed", () => {
    for (const t of ["abc", "", "NaN", `+${T}`, `-${T}`, `0${T}`, `${T}.5`, "9".repeat(19)]) {
      assert.throws(() => checkXberg(timedSignature(BODY, { t })), failure("malformed_header"), t);
    }
    const untimed = `v1=${hmac(SECRET, "hex", ".", BODY)}`;
    assert.throws(() => checkXberg(untimed), failure("malformed_header"));
  });

  test("cannot be checked against an invalid date", () => {
    for (const now of [new Date(Number.NaN), T, null]) {
      assert.throws(
        () => standard.verify(BODY, HEADERS, { now }),
        failure("invalid_config", /now/),
      );
    }
  });
});

describe("secrets", () => {
  test("lose the white space and byte order mark around them", () => {
    for (const secret of [`${SECRET}\n`, `\ufeff ${SECRET}\r\n`]) {
      createVerifier({ provider: "probb", secret }).verify(BODY, HEADERS, AT);
      createVerifier({ provider: "xberg", secret }).verifySignature(BODY, xbergHeaders(BODY), AT);
    }
  });

  test("that are unusable are invalid_secret, and the message names the cause alone", () => {
    const causes = [
      ["", /empty/],
      [" \n", /empty/],
      [undefined, /unset/],
      [[], /unset/],
      [[SECRET, undefined], /unset/],
      [[SECRET, ""], /secret 2 of 2/],
      ["whsec_", /only a prefix/],
      [`v1,${SECRET}`, /"v1,"/],
      [`"${SECRET}"`, /quotes/],
      [`${SECRET} ${SECRET}`, /white space/],
      [`${SECRET}!`, /base64/],
      [KEY, /string/],
    ];
    for (const [secret, cause] of causes) {
      const create = () => createVerifier({ provider: "probb", secret });
      assert.throws(create, failure("invalid_secret", cause));
      assert.throws(create, (error) => !error.message.includes(KEY.toString("base64")));
    }
    for (const secret of ["", "whsec_", undefined]) {
      assert.throws(() => createVerifier({ provider: "xberg", secret }), failure("invalid_secret"));
    }
  });

  test("become keys as the provider says, whatever their prefix", () => {
    assert.throws(
      () => checkStandard(standardHeaders(BODY, { key: SECRET })),
      failure("signature_mismatch"),
    );
    assert.throws(
      () => checkXberg(timedSignature(BODY, { key: KEY })),
      failure("signature_mismatch"),
    );
  });

  test("are all tried, on small and large bodies", () => {
    const rotating = createVerifier({ provider: "xberg", secret: [OTHER_SECRET, SECRET] });
    for (const body of [BODY, BODY.repeat(500)]) {
      for (const key of [SECRET, OTHER_SECRET]) {
        rotating.verifySignature(body, xbergHeaders(body, { key }), AT);
      }
      assert.throws(
        () => rotating.verifySignature(body, xbergHeaders(body, { key: "a third" }), AT),
        failure("signature_mismatch"),
      );
    }
  });
});

test("a wrong option is invalid_config, by its name", () => {
  const wrong = [
    [{ provider: "strype" }, /^provider .*stripe/],
    [{ provider: undefined }, /^provider/],
    [{ tolerence: 5 }, /^tolerence/],
    [{ tolerance: "5m" }, /^tolerance/],
    [{ tolerance: Number.NaN }, /^tolerance/],
    [{ tolerance: -1 }, /^tolerance/],
    [{ maxBody: 0 }, /^maxBody/],
    [{ dedupe: "sometimes" }, /^dedupe/],
    [{ subject: "data.id" }, /^subject .*pointer/],
    [{ url: "example.com/hooks" }, /^url/],
    [{ scheme: {} }, /^scheme/],
  ];
  for (const [options, message] of wrong) {
    assert.throws(
      () => createVerifier({ provider: "stripe", secret: SECRET, ...options }),
      failure("invalid_config", message),
    );
  }
});
