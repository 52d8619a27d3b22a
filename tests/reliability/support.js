import { createHash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { github, probb, sampleOfSize } from "../support/index.js";

export { LONG } from "../support/cost.js";

export const KIB = 1024;
export const MIB = 1024 * KIB;

/** Runs `work` on every item, `width` at a time, and gives the results in order. */
export async function inParallel(items, width, work) {
  const results = [];
  const queue = items.entries();
  const lane = async () => {
    for (const [index, item] of queue) results[index] = await work(item, index);
  };
  await Promise.all(Array.from({ length: width }, lane));
  return results;
}

export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

export const githubOfSize = (size) => github({ body: sampleOfSize(size) });

/** Sends as a real sender does: again after each 503. Gives every reply. */
export async function sendUntilTaken(gateway, event) {
  const replies = [await gateway.send(event)];
  while (replies.at(-1).status === 503 && replies.length < 300) {
    await sleep(200);
    replies.push(await gateway.send(event));
  }
  return replies;
}

/** Calls the side door of one of this folder's wrappers. */
export async function tellWrapper(gateway, message = {}) {
  const request = { method: "POST", body: JSON.stringify(message), echoes: true };
  const reply = await gateway.request("/wrapper", request);
  if (reply.status !== 200) throw new Error(`The wrapper answered ${reply.status} ${reply.body}`);
  return reply.json;
}

export const wrapperNamed = (name) => new URL(`wrappers/${name}.worker.js`, import.meta.url);

/** One ProBB event for each shard, placed as docs/architecture.md says. */
export function oneForEachShard(shards, fields = {}) {
  const ids = new Map();
  for (let n = 0; ids.size < shards; n++) {
    const hash = createHash("sha256").update(`probb\0key\0spread-${n}`).digest();
    ids.set(hash.readUInt32BE() % shards, `spread-${n}`);
  }
  return [...ids.values()].map((id) => probb({ id, ...fields }));
}

/** The options that make a gateway's `probb` source poll this stand-in feed. */
export function polling(feed, source = {}, settings = {}) {
  const table = { url: feed.url, api_key: "FEED_KEY", types: ["*"], backfill: "1d", ...settings };
  return { sources: { probb: { ...source, feed: table } }, secrets: { FEED_KEY: feed.apiKey } };
}

/** Has a gateway say all that it can, for the leak check: in alerts, metrics and admin replies. */
export async function tellAll({ gateway, admin }) {
  await gateway.runCron();
  await admin.status();
  await admin.metrics();
  for (const { id } of await admin.events()) await admin.event(id);
}
