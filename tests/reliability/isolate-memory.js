import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { cleanUpAfter } from "../support/cleanup.js";
import { startGateway } from "../support/index.js";
import { tellWrapper, wrapperNamed } from "./support.js";

/**
 * Starts a gateway whose isolate can be weighed. `peakDuring(work)` gives the heaviest of the
 * samples taken meanwhile, each after a garbage collection, as `{ total, wasm }` in bytes.
 */
export async function startWeighedGateway(t, options) {
  const wrapper = wrapperNamed("weighed");
  const started = await startGateway(t, { ...options, wrapper, inspect: true });
  const inspector = new WebSocket(started.gateway.inspectorUrl);
  await once(inspector, "open");
  cleanUpAfter(t, () => inspector.close());

  async function weigh() {
    const wasm = await tellWrapper(started.gateway);
    inspector.send(JSON.stringify({ id: 1, method: "Runtime.getHeapUsage" }));
    const [{ data }] = await once(inspector, "message");
    const { usedSize, embedderHeapUsedSize, backingStorageSize } = JSON.parse(data).result;
    return { total: usedSize + embedderHeapUsedSize + backingStorageSize + wasm, wasm };
  }

  async function peakDuring(work) {
    let isWorking = true;
    const samples = [];
    const sampling = (async () => {
      for (; isWorking; await sleep(20)) samples.push(await weigh());
    })();
    try {
      await work();
    } finally {
      isWorking = false;
      await sampling;
    }
    samples.push(await weigh());
    const peak = samples.reduce((most, sample) => (sample.total > most.total ? sample : most));
    const megabytes = (bytes) => `${Math.round(bytes / 1e6)} MB`;
    t.diagnostic(
      `peak ${megabytes(peak.total)}, of which wasm ${megabytes(peak.wasm)}; ${samples.length} samples`,
    );
    return peak;
  }

  return { ...started, peakDuring };
}
