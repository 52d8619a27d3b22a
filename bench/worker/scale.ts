// A gateway that holds 100,000 events against one that holds 10,000.

import assert from "node:assert/strict";
import { compare, type Result } from "../harness/result.ts";
import { interleave } from "../harness/sample.ts";
import { fill, OLD_SUBJECT } from "./history.ts";
import { secondsFor } from "./load.ts";
import { Origin, REFUSED_TYPE } from "./origin.ts";
import { adminGet, many, webhook } from "./requests.ts";
import { Server } from "./server.ts";

/** Requests in a sample, sent one at a time. */
const BATCH = 8;
const PAGE = 50;

const PAGES = {
  "First page": `events?limit=${PAGE}`,
  "First page by state": `events?limit=${PAGE}&state=dead`,
  "First page by type": `events?limit=${PAGE}&type=${REFUSED_TYPE}`,
  "First page by subject": `events?limit=${PAGE}&subject=${OLD_SUBJECT}`,
};

export async function* scale(): AsyncIterable<Result> {
  using origin = await Origin.start();
  await using large = await Server.hookward(origin);
  await using small = await Server.hookward(origin);
  await fill(large, 100_000);
  await fill(small, 10_000);

  async function measure(name: string, work: (server: Server) => Promise<void>): Promise<Result> {
    const millisecondsEach = (server: Server) => async () =>
      ((await secondsFor(() => work(server))) * 1000) / BATCH;
    const times = await interleave(
      { large: millisecondsEach(large), small: millisecondsEach(small) },
      { rounds: 21, warmUps: 3 },
    );
    return compare({
      measure: `${name}, 100,000 against 10,000 events`,
      unit: "ms",
      samples: times.large,
      baseline: times.small,
      target: { atMost: 1.2 },
    });
  }
  const reading = (path: string) => (server: Server) =>
    server.send(Array(BATCH).fill(adminGet(path)), 1);

  yield await measure("Acceptance", (server) => server.deliver(many(BATCH, webhook), 1));
  yield await measure("Status", reading("status"));
  for (const [name, path] of Object.entries(PAGES)) {
    for (const server of [large, small]) {
      const { events } = await server.get<{ events: unknown[] }>(`/admin/api/${path}`);
      assert.equal(events.length, PAGE, `${path} must fill its page`);
    }
    yield await measure(name, reading(path));
  }
}
