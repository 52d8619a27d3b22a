import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { seeded } from "../senders/random.js";
import { probb, sampleOfSize, startGateway, until } from "../support/index.js";
import { inParallel, KIB, LONG, times } from "./support.js";

const { EVENTS, KILLS } = LONG ? { EVENTS: 20_000, KILLS: 25 } : { EVENTS: 400, KILLS: 4 };
const SENDERS = 24;

/** Each event once, and half as many copies: some racing their original, some much later. */
function planRequests() {
  const { below, pick } = seeded("requests");
  const events = times(EVENTS, (n) => {
    const fields = { id: `event-${n}`, type: "report.completed" };
    // One in fifty is large enough to be stored apart from its row.
    return { id: fields.id, body: sampleOfSize(n % 50 === 0 ? 40 * KIB : 400, fields) };
  });
  const requests = events.flatMap((event, n) => {
    if (n % 2 === 0) return [event];
    return [event, pick([event, events[below(n)]])];
  });
  return { events, requests };
}

/** Makes the origin fail, reset and hang at random. Gives the requests that it took. */
function misbehave(origin) {
  const { below } = seeded("origin");
  const taken = [];
  origin.answer((request) => {
    const roll = below(100);
    if (roll < 5) return 500;
    if (roll < 7) return "reset";
    if (roll < 8) return "hang";
    taken.push(request);
    return 200;
  });
  return taken;
}

test(`nothing is lost in ${KILLS} kills across ${EVENTS} events`, async (t) => {
  const { gateway, origin, admin } = await startGateway(t, {
    admin: true,
    destinations: { app: { timeout: "2s" } },
  });
  const { events, requests } = planRequests();
  const { below } = seeded("kills");
  const stretch = requests.length / KILLS;
  const killAt = new Set(times(KILLS, (n) => (n + 1) * stretch - 1 - below(stretch / 2)));
  const taken = misbehave(origin);

  let restarted = Promise.resolve();
  let cutOff = 0;
  const replies = await inParallel(requests, SENDERS, async (event, index) => {
    if (killAt.has(index)) restarted = restarted.then(() => gateway.restart());
    for (let tries = 0; tries < 100; tries++) {
      await restarted;
      const reply = await gateway.send(probb(event)).catch(() => undefined);
      if (reply?.status === 200) return { eventId: event.id, ...reply.json };
      if (reply) assert.equal(reply.status, 503);
      else cutOff += 1;
      await sleep(10);
    }
    assert.fail(`${event.id} was never acknowledged`);
  });
  await restarted;
  // No cron runs: the alarms alone must finish the job.
  const isDrained = async () => (await admin.status()).sources.probb.pending === 0;
  await until(isDrained, { timeout: LONG ? 600_000 : 60_000 });

  const repliesTo = Map.groupBy(replies, ({ eventId }) => eventId);
  const deliveriesOf = Map.groupBy(taken, ({ headers }) => headers["hookward-event-id"]);
  const lost = events.filter(({ id }) => !deliveriesOf.has(id)).map(({ id }) => id);
  t.diagnostic(
    `${requests.length} requests, ${killAt.size} kills, ${cutOff} requests cut off, ` +
      `${origin.requests.length - taken.length} attempts failed, ` +
      `${lost.length} lost, ${taken.length - deliveriesOf.size} repeats`,
  );

  assert.deepEqual(lost, []);
  assert.ok(cutOff >= KILLS, "the kills caught requests in flight");
  for (const { id, body } of events) {
    const acceptances = repliesTo.get(id).filter(({ status }) => status === "accepted");
    assert.ok(acceptances.length <= 1, `${id} was accepted twice`);
    const deliveryIds = new Set([
      ...repliesTo.get(id).map((reply) => reply.id),
      ...deliveriesOf.get(id).map(({ headers }) => headers["webhook-id"]),
    ]);
    assert.equal(deliveryIds.size, 1, `${id} went under several IDs`);
    for (const delivery of deliveriesOf.get(id)) assert.equal(String(delivery.body), body);
  }
  const { accepted, delivered } = (await admin.status()).sources.probb;
  assert.deepEqual({ accepted, delivered }, { accepted: EVENTS, delivered: EVENTS });
});
