// What only a process of its own can show.

import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { compare, type Result } from "../harness/result.ts";
import { interleave } from "../harness/sample.ts";
import { delivery, eventOfSize, SECRET } from "./deliveries.ts";

export async function* startup(): AsyncIterable<Result> {
  const { text, headers } = delivery("stripe", eventOfSize(1024));
  const firstCall = (name: string) => () =>
    figureFrom("first-call.ts", [name, SECRET, text, headers["stripe-signature"] ?? ""]);
  const { hookward, stripe } = await interleave(
    { hookward: firstCall("hookward"), stripe: firstCall("stripe") },
    { rounds: 21, warmUps: 2 },
  );
  yield compare({
    measure: "Import and first verification, against stripe",
    unit: "ms",
    samples: hookward,
    baseline: stripe,
    target: { atMost: 0.5 },
  });
}

export function* memory(): Iterable<Result> {
  yield growth("verifications", 1_000_000);
  yield growth("verifiers", 100_000);
}

function growth(job: "verifications" | "verifiers", count: number): Result {
  return {
    measure: `Growth over ${count.toLocaleString("en")} ${job}`,
    unit: "KB",
    figure: figureFrom("growth.ts", [job, String(count)]) / 1000,
    // The smallest leak, of 8 bytes a turn, would exceed this.
    target: { atMost: 500 },
  };
}

function figureFrom(script: string, args: string[]): number {
  const path = join(import.meta.dirname, "processes", script);
  const output = execFileSync(process.execPath, ["--expose-gc", path, ...args], {
    encoding: "utf8",
  });
  return JSON.parse(output);
}
