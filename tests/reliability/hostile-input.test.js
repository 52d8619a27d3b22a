import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { github, probb, sample, startGateway, withHeaders, xberg } from "../support/index.js";
import { assertNothingStored, assertRefused } from "../worker/assertions.js";
import { KIB, MIB, times } from "./support.js";
import { startUpload } from "./uploads.js";

const start = (t) => startGateway(t, { sources: { probb: {}, xberg: {}, github: {} } });

describe("hostile input", { concurrency: true }, () => {
  test("a body declared too large is refused before any of it is sent", async (t) => {
    const { gateway } = await start(t);
    for (const [event, length] of [
      [probb(), MIB + 1],
      [await github(), 25 * MIB + 1],
      [await github(), 2 ** 50],
    ]) {
      const { reply } = await startUpload(t, gateway, event, length);
      assertRefused(await reply, 413, "body_too_large");
    }
    assertNothingStored(gateway);
  });

  test("a body with no end in sight is refused one byte past the limit", async (t) => {
    const { gateway } = await start(t);
    const { write, reply } = await startUpload(t, gateway, probb());

    await write(Buffer.alloc(MIB + 1));

    assertRefused(await reply, 413, "body_too_large");
    assertNothingStored(gateway);
  });

  test("a trickling or silent body is cut off at the deadline", async (t) => {
    const { gateway } = await start(t);
    const trickle = async (length, bytes) => {
      const began = Date.now();
      const { write, reply } = await startUpload(t, gateway, probb(), length);
      const stillWaiting = () => Promise.race([reply.then(() => false), sleep(300, true)]);
      while ((await stillWaiting()) && Date.now() < began + 60_000) if (bytes) await write(bytes);
      assertRefused(await reply, 503, "body_incomplete");
      assert.ok(Date.now() - began >= 9_900, "a slow sender has ten seconds");
    };

    await Promise.all([
      trickle(KIB, Buffer.from("x")),
      trickle(MIB, Buffer.alloc(4 * KIB)),
      trickle(undefined, Buffer.from("x")),
      trickle(MIB),
    ]);

    assertNothingStored(gateway);
  });

  test("a genuine event that comes a few bytes at a time is accepted", async (t) => {
    const { gateway, origin } = await start(t);
    const event = probb();
    const { socket, write, reply } = await startUpload(t, gateway, event);
    for (let at = 0; at < event.body.length; at += 7) await write(event.body.subarray(at, at + 7));
    socket.write("0\r\n\r\n");

    assert.equal((await reply).json.status, "accepted");
    assert.deepEqual((await origin.received())[0].body, event.body);
  });

  test("32 signatures are tried, and more are refused untried", async (t) => {
    const { gateway } = await start(t);
    const [standard, stripeLike] = [probb(), xberg()];
    const padded = (count) => [
      withHeaders(standard, {
        "webhook-signature": `${"v1,AAAA ".repeat(count - 1)}${standard.headers["webhook-signature"]}`,
      }),
      withHeaders(stripeLike, {
        "x-webhook-signature": `${"v1=00,".repeat(count - 1)}${stripeLike.headers["x-webhook-signature"]}`,
      }),
    ];

    for (const event of [...padded(33), ...padded(1000), ...padded(5000)]) {
      assertRefused(await gateway.send(event), 401, "malformed_header");
    }
    assertNothingStored(gateway);
    for (const event of padded(32)) await gateway.accept(event);
  });

  test("JSON may nest 512 deep, and is not looked at until its signature holds", async (t) => {
    const { gateway } = await start(t);
    const nested = (depth, secret) => {
      const id = `depth-${depth}`;
      const arrays = "[".repeat(depth - 1) + "]".repeat(depth - 1);
      const body = sample({ id, type: "report.completed", extra: "@" }).replace('"@"', arrays);
      return probb({ id, body, secret });
    };

    for (const depth of [513, 500_000]) {
      assertRefused(await gateway.send(nested(depth)), 400, "invalid_envelope");
      const forged = nested(depth, `whsec_${"A".repeat(32)}`);
      assertRefused(await gateway.send(forged), 401, "signature_mismatch");
    }
    assertNothingStored(gateway);
    await Promise.all(times(3, (n) => gateway.accept(nested(512 - n))));
  });
});
