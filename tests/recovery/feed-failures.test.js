import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { probb, sample, startOrigin } from "../support/index.js";
import {
  assertDeliveredOnce,
  assertHas,
  MINUTE,
  many,
  startWithFeed,
  TOGETHER,
} from "./support.js";

const page = (body) => ({ status: 200, body });

/** Polls, insists on this failure both in the reply and in the status, and gives the feed's status. */
async function assertPollFails(admin, code) {
  const reply = await admin.request("POST", "sources/probb/poll");
  assert.deepEqual([reply.status, reply.json.error, reply.json.code], [502, "feed_failed", code]);
  const { feed } = (await admin.status()).sources.probb;
  assert.equal(feed.error.code, code);
  return feed;
}

const minutesToNextPoll = ({ lastPollAt, nextPollAt }) =>
  Math.floor((new Date(nextPollAt) - new Date(lastPollAt)) / MINUTE);

describe("a failing feed", TOGETHER, () => {
  test("never moves the cursor, whatever it answers", async (t) => {
    const rig = await startWithFeed(t);
    const elsewhere = await startOrigin(t);
    const event = probb();
    rig.feed.publish(event);
    const replies = [
      ["unauthorized", 401],
      ["unauthorized", { status: 403, body: sample({}) }],
      ["rate_limited", 429],
      ["unavailable", 503],
      ["unavailable", "reset"],
      ["unexpected_status", 400],
      ["unexpected_status", { status: 410, body: '{"error":{"code":"API_VERSION_RETIRED"}}' }],
      ["unexpected_status", { status: 302, headers: { location: elsewhere.url } }],
      ["unexpected_page", page("<html>Sign in</html>")],
      ["unexpected_page", page(`[${event.body}]`)],
      ["unexpected_page", page(`{"events":[${event.body}],"nextCursor":"far"}`)],
      ["unexpected_page", page('{"data":null,"nextCursor":"far"}')],
      ["unexpected_page", page('{"data":[],"next":"far"}')],
      ["unexpected_page", page('{"data":[],"nextCursor":7}')],
      ["unexpected_page", page(`{"nextCursor":"far","data":[${event.body}`)],
    ];

    for (const [code, reply] of replies) {
      rig.feed.server.answer(reply);
      await assertPollFails(rig.admin, code);
    }
    rig.feed.server.answer(rig.feed.respond);
    await rig.poll();

    const [first, next] = rig.feed.exchanges;
    assert.equal(next.query.cursor, first.nextCursor);
    assert.deepEqual(elsewhere.requests, []);
    await assertDeliveredOnce(rig, [event]);
  });

  test("shows a bad key in status and alerts, and catches up once it is mended", async (t) => {
    const rig = await startWithFeed(t, {
      secrets: { API_KEY: "a-mistyped-api-key" },
      alerts: true,
      unpolled: true,
    });
    await assertPollFails(rig.admin, "unauthorized");
    await rig.gateway.runCron();
    assert.deepEqual(rig.alerts.statesOf("feed/probb"), ["firing"]);
    const event = probb();
    rig.feed.publish(event);

    await rig.gateway.restart({ secrets: { API_KEY: `${rig.feed.apiKey}\n` } });
    await rig.poll();
    await rig.gateway.runCron();

    assert.deepEqual(rig.alerts.statesOf("feed/probb"), ["firing", "resolved"]);
    assertHas((await rig.admin.status()).sources.probb.feed, { error: null });
    await assertDeliveredOnce(rig, [event]);
  });

  test("leaves webhooks working while its key is unset", async (t) => {
    const rig = await startWithFeed(t, { secrets: { API_KEY: undefined }, unpolled: true });
    const event = probb();

    await assertPollFails(rig.admin, "invalid_secret");
    await rig.gateway.accept(event);

    await assertDeliveredOnce(rig, [event]);
    assert.deepEqual(rig.feed.server.requests, []);
  });

  test("is asked less and less often, and no sooner than Retry-After", async (t) => {
    const { admin, feed, poll } = await startWithFeed(t, { table: { every: "10m" } });
    const waitAfter = async (reply, code) => {
      feed.server.answer(reply, feed.respond);
      return minutesToNextPoll(await assertPollFails(admin, code));
    };

    assert.equal(await waitAfter(500, "unavailable"), 10);
    assert.equal(await waitAfter(429, "rate_limited"), 20);
    assert.equal(await waitAfter(502, "unavailable"), 40);
    assert.equal(await waitAfter(503, "unavailable"), 60);
    const limited = { status: 429, headers: { "retry-after": "7200" } };
    assert.equal(await waitAfter(limited, "rate_limited"), 120);
    await poll();
    assert.equal(await waitAfter(500, "unavailable"), 10);
  });

  test("is asked again by itself once the wait is over", async (t) => {
    const rig = await startWithFeed(t, { table: { every: "100ms" }, unpolled: true });
    rig.feed.server.answer({ status: 429, headers: { "retry-after": "2" } }, rig.feed.respond);

    await rig.gateway.runCron();
    await rig.feed.server.received();
    await rig.gateway.runCron();

    const [refused, next] = await rig.feed.server.received(2);
    assert.ok(next.at - refused.at >= 2000, `asked again after ${next.at - refused.at} ms`);
    await rig.admin.statusWhen(({ sources }) => sources.probb.feed.error === null);
  });

  test("is noticed when it ignores the cursor, as it would under a wrong name", async (t) => {
    const rig = await startWithFeed(t, {
      dialect: { cursorParam: "after" },
      table: { types: ["report.*"] },
    });
    const beyond = probb();
    rig.feed.publish(...many(100, () => probb({ type: "interview.started" })), beyond);

    const { error } = await assertPollFails(rig.admin, "unexpected_page");
    assert.match(error.message, /cursor_param/);

    await rig.reconfigure({ cursor_param: "after" });
    await rig.poll();
    await assertDeliveredOnce(rig, [beyond]);
  });

  test("loses nothing by ignoring the cursor while it fits in one page", async (t) => {
    const rig = await startWithFeed(t, { dialect: { cursorParam: "after" } });
    const events = many(3);

    for (const event of events) {
      rig.feed.publish(event);
      assertHas(await rig.poll(), { accepted: 1, done: true });
    }

    await assertDeliveredOnce(rig, events);
  });

  test("is noticed when it gives the same full page and cursor again", async (t) => {
    const { admin, feed } = await startWithFeed(t, { table: { types: ["interview.*"] } });
    const items = many(100).map(({ body }) => body);
    feed.server.answer(page(`{"data":[${items}],"nextCursor":"stuck"}`));

    await assertPollFails(admin, "unexpected_page");
  });

  test("is not reread without end when every cursor expires at once", async (t) => {
    const { admin, feed } = await startWithFeed(t);
    feed.publish(probb());
    feed.server.answer((request) => {
      feed.expire();
      return feed.respond(request);
    });

    await assertPollFails(admin, "unexpected_status");

    assert.ok(feed.exchanges.length <= 5, `${feed.exchanges.length} requests`);
  });
});
