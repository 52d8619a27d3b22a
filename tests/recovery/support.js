import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { probb, startGateway, startProbbFeed } from "../support/index.js";

export const MINUTE = 60_000;
export const DAY = 24 * 60 * MINUTE;

/** Most of these tests wait on a server, so a few can run together. */
export const TOGETHER = { concurrency: 3 };

/** `startGateway` with the admin API, and with `probe` to set and read probed.worker.js's fields. */
export async function startProbed(t, options = {}) {
  const wrapper = new URL("probed.worker.js", import.meta.url);
  const started = await startGateway(t, { admin: true, wrapper, ...options });
  const probe = async (changes = {}) => {
    const request = { method: "POST", body: JSON.stringify(changes) };
    return (await started.gateway.request("/probe", request)).json;
  };
  /** Kills the gateway, loses its alarms, and runs the cron as it would five minutes later. */
  const loseAlarmsUntilCron = async () => {
    await started.gateway.killAndLoseAlarms();
    await started.gateway.restart();
    await probe({ ahead: 5 * MINUTE });
    await started.gateway.runCron();
  };
  return { ...started, probe, loseAlarmsUntilCron };
}

/**
 * A gateway whose source `probb` reads a stand-in feed, with `table` added to its `[feed]`. It
 * polls only when asked, unless `every` is given. Its first poll is done, unless `unpolled`.
 */
export async function startWithFeed(t, { table, dialect, unpolled, ...options } = {}) {
  const feed = await startProbbFeed(t, dialect);
  const sourcesWith = (changes) => ({
    probb: {
      feed: { url: feed.url, api_key: "API_KEY", types: ["*"], every: "1d", ...table, ...changes },
      ...options.sources?.probb,
    },
  });
  const secrets = { API_KEY: feed.apiKey, ...options.secrets };
  const started = await startProbed(t, { ...options, secrets, sources: sourcesWith() });

  const poll = () => started.admin.post("sources/probb/poll");
  const reconfigure = async (changes) => {
    // An attempt that the restart cut short would rightly be made again.
    await started.gateway.settled();
    await started.gateway.restart({ sources: sourcesWith(changes) });
  };
  if (!unpolled) await poll();
  return { ...started, feed, poll, reconfigure };
}

/** A ProBB AI event about a report. `mark` is text that no other body holds. */
export function about(reportId, { mark = randomUUID(), data, ...options } = {}) {
  return { ...probb({ data: { reportId, mark, ...data }, ...options }), mark };
}

export function many(count, make = () => probb()) {
  return Array.from({ length: count }, (_, index) => make(index));
}

/** Runs `action` on each item, with at most eight under way. */
export async function inParallel(items, action) {
  const results = [];
  const queue = items.entries();
  const work = async () => {
    for (const [index, item] of queue) results[index] = await action(item);
  };
  await Promise.all(many(8, work));
  return results;
}

export function bodiesAt(origin) {
  return origin.requests.map(({ body }) => JSON.parse(body));
}

export function noticesAt(origin) {
  return bodiesAt(origin).filter(({ type }) => type?.startsWith("hookward."));
}

/** Once nothing is pending, the origin has had each of these events once, and nothing else. */
export async function assertDeliveredOnce({ gateway, origin }, events) {
  await gateway.settled();
  const bodies = (list) => list.map(({ body }) => String(body)).sort();
  assert.deepEqual(bodies(origin.requests), bodies(events));
}

/** `actual` has these fields, whatever else it has. */
export function assertHas(actual, expected) {
  const named = Object.keys(expected).map((name) => [name, actual[name]]);
  assert.deepEqual(Object.fromEntries(named), expected);
}

export function assertError(reply, status, error) {
  assert.deepEqual([reply.status, reply.json?.error], [status, error]);
}
