// Wasm memory never shrinks, so whatever the Worker leaks shows in its size.

import type { Result } from "../harness/result.ts";
import { Origin } from "./origin.ts";
import { adminGet, forgery, many, webhook } from "./requests.ts";
import { Server } from "./server.ts";

export async function* soak(): AsyncIterable<Result> {
  using origin = await Origin.start();
  await using server = await Server.hookward(origin, "gauge");

  async function kibibytesAfter(rounds: number): Promise<number> {
    for (let round = 0; round < rounds; round++) {
      await server.send(many(5000, forgery), 32, 401);
      await server.deliver(many(500, webhook), 32);
      await server.send([adminGet("status"), adminGet("events")], 1);
    }
    return (await server.get<number>("/memory")) / 1024;
  }

  const warm = await kibibytesAfter(4);
  yield { measure: "Wasm memory after 22,000 requests", unit: "KiB", figure: warm };
  yield {
    measure: "Its growth over 110,000 more",
    unit: "KiB",
    figure: (await kibibytesAfter(20)) - warm,
    // Memory grows in pages of 64 KiB. A leak of two bytes a request would exceed this.
    target: { atMost: 128 },
  };
}
