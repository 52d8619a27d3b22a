// Hookward against scripts/baseline.ts, each on a workerd of its own.

import { compare, type Result } from "../harness/result.ts";
import { interleave, spread } from "../harness/sample.ts";
import { secondsFor } from "./load.ts";
import { Origin } from "./origin.ts";
import { forgery, many, webhook } from "./requests.ts";
import { Server } from "./server.ts";

const CONNECTIONS = 32;

export async function* throughput(): AsyncIterable<Result> {
  using origin = await Origin.start();
  await using hookward = await Server.hookward(origin);
  await using minimal = await Server.baseline(origin);
  await using logging = await Server.baseline(origin, { logs: true });

  const rejections = await interleave(
    {
      hookward: () => rejectionRate(hookward),
      minimal: () => rejectionRate(minimal),
      logging: () => rejectionRate(logging),
    },
    { rounds: 31, warmUps: 8 },
  );
  yield compare({
    measure: "Forgeries rejected, against a minimal Worker",
    unit: "/s",
    samples: rejections.hookward,
    baseline: rejections.minimal,
    target: { atLeast: 0.85 },
  });
  yield compare({
    measure: "The same, if that Worker logs each refusal too",
    unit: "/s",
    samples: rejections.hookward,
    baseline: rejections.logging,
  });

  const cpuMs: number[] = [];
  const deliveries = await interleave(
    { hookward: () => deliveryRate(hookward, cpuMs), minimal: () => deliveryRate(minimal, []) },
    { rounds: 21, warmUps: 8 },
  );
  yield compare({
    measure: "Events delivered, against a minimal Worker",
    unit: "/s",
    samples: deliveries.hookward,
    baseline: deliveries.minimal,
    target: { atLeast: 0.9 },
  });
  const figure = spread(cpuMs).median;
  if (figure > 0) yield { measure: "workerd's processor time for an event", unit: "ms", figure };
}

async function rejectionRate(server: Server): Promise<number> {
  const requests = many(1000, forgery);
  return requests.length / (await secondsFor(() => server.send(requests, CONNECTIONS, 401)));
}

/** Also adds the processor time for one event to `cpuMs`. */
async function deliveryRate(server: Server, cpuMs: number[]): Promise<number> {
  const events = many(200, webhook);
  const before = server.cpuSeconds;
  const seconds = await secondsFor(() => server.deliver(events, CONNECTIONS));
  cpuMs.push(((server.cpuSeconds - before) * 1000) / events.length);
  return events.length / seconds;
}
