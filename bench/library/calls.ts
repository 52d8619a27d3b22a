import { compare, type Result, type Target } from "../harness/result.ts";
import { interleave, type Sampler } from "../harness/sample.ts";

/** Long enough for a contender to pay for collecting its own garbage. */
const BATCH_MICROSECONDS = 30_000;

/** Must throw if the request is refused, so that no refusal is timed by mistake. */
export type Call = () => unknown;

/** Compares the processor time of two calls that do the same job. */
export async function race(
  measure: string,
  target: Target | undefined,
  calls: { hookward: Call; peer: Call },
): Promise<Result> {
  const { hookward, peer } = await interleave(
    { hookward: timePerCall(calls.hookward), peer: timePerCall(calls.peer) },
    { rounds: 31, warmUps: 10 },
  );
  return compare({ measure, unit: "µs", samples: hookward, baseline: peer, target });
}

/** Each batch's time sets the length of the next. */
function timePerCall(call: Call): Sampler {
  let count = 1;
  return async () => {
    const start = process.cpuUsage();
    for (let done = 0; done < count; done++) {
      const result = call();
      // Awaiting what is not a promise would charge a synchronous call for it.
      if (result instanceof Promise) await result;
    }
    const { user, system } = process.cpuUsage(start);
    const each = (user + system) / count;
    count = Math.min(Math.ceil(BATCH_MICROSECONDS / each), count * 20);
    return each;
  };
}
