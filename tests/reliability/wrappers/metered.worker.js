// The real Worker, counting what Cloudflare limits or bills. /wrapper reads and clears the counts.

import { AsyncLocalStorage } from "node:async_hooks";
import worker, { Inbox as RealInbox } from "./index.js";

const blank = () => ({
  most: {},
  total: { objectRequests: 0, alarms: 0, rowsRead: 0, rowsWritten: 0 },
});
let counts = blank();
let cursors = [];

function note(name, value) {
  counts.most[name] = Math.max(counts.most[name] ?? 0, value);
}

/** One for each invocation of the Worker, and one for each object. */
const meters = new AsyncLocalStorage();
const newMeter = () => ({ connections: 0, external: 0, internal: 0 });

/** A connection counts until its response's headers have come. */
async function subrequest(kind, send) {
  const meter = meters.getStore();
  note(kind, ++meter[kind]);
  note("connections", ++meter.connections);
  try {
    return await send();
  } finally {
    meter.connections -= 1;
  }
}

const realFetch = fetch;
globalThis.fetch = (...request) => subrequest("external", () => realFetch(...request));

const meteredEnvs = new WeakMap();

function metered(env) {
  const getByName = (name) => ({
    fetch: (...request) =>
      subrequest("internal", () => env.INBOX.getByName(name).fetch(...request)),
  });
  if (!meteredEnvs.has(env)) meteredEnvs.set(env, { ...env, INBOX: { getByName } });
  return meteredEnvs.get(env);
}

function report() {
  for (const { rowsRead, rowsWritten } of cursors) {
    counts.total.rowsRead += rowsRead;
    counts.total.rowsWritten += rowsWritten;
  }
  const reply = Response.json(counts);
  [counts, cursors] = [blank(), []];
  return reply;
}

export default {
  fetch(request, env, ctx) {
    if (request.url.endsWith("/wrapper")) return report();
    return meters.run(newMeter(), () => worker.fetch(request, metered(env), ctx));
  },
  scheduled: (controller, env) =>
    meters.run(newMeter(), () => worker.scheduled(controller, metered(env))),
};

const sizeOf = (value) => value?.byteLength ?? Buffer.byteLength(String(value));

export class Inbox extends RealInbox {
  #meter = newMeter();

  constructor(state, env) {
    const { storage } = state;
    const exec = storage.sql.exec.bind(storage.sql);
    storage.sql.exec = (query, ...parameters) => {
      note("statementBytes", sizeOf(query));
      note("parameters", parameters.length);
      note(
        "rowBytes",
        parameters.map(sizeOf).reduce((sum, size) => sum + size, 0),
      );
      const cursor = exec(query, ...parameters);
      cursors.push(cursor);
      return cursor;
    };
    const setAlarm = storage.setAlarm.bind(storage);
    storage.setAlarm = (time) => {
      counts.total.rowsWritten += 1;
      return setAlarm(time);
    };
    super(state, metered(env));
  }

  /** Each event renews an object's subrequests. Its connections are shared by all its events. */
  #handle(work) {
    counts.total.objectRequests += 1;
    Object.assign(this.#meter, { external: 0, internal: 0 });
    return meters.run(this.#meter, work);
  }

  fetch(request) {
    return this.#handle(() => super.fetch(request));
  }

  alarm() {
    counts.total.alarms += 1;
    return this.#handle(() => super.alarm());
  }
}
