import { on, once } from "node:events";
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

  async function next(isWanted) {
    for await (const [{ data }] of on(inspector, "message")) {
      const message = JSON.parse(data);
      if (isWanted(message)) return message;
    }
  }

  let lastId = 0;
  async function command(method) {
    const id = ++lastId;
    inspector.send(JSON.stringify({ id, method }));
    return (await next((message) => message.id === id)).result;
  }
  await command("Debugger.enable");

  /** The isolate is paused from the collection to the reading, so that no new garbage counts. */
  async function weigh() {
    const paused = next(({ method }) => method === "Debugger.paused");
    const told = tellWrapper(started.gateway);
    await paused;
    const heap = await command("Runtime.getHeapUsage");
    await command("Debugger.resume");
    const wasm = await told;
    return {
      total: heap.usedSize + heap.embedderHeapUsedSize + heap.backingStorageSize + wasm,
      wasm,
    };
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
