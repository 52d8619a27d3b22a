// The real Worker, with a side door at /observer through which a test watches it and breaks it.
import worker, { Inbox as RealInbox } from "./index.js";

let faults = {};
let calls = [];
let cursors = [];
let points = [];

/** Sets the faults, and reports what has happened since the last visit. */
async function report(request) {
  faults = await request.json();
  const rowsRead = cursors.reduce((sum, cursor) => sum + cursor.rowsRead, 0);
  const seen = { calls, rowsRead, points };
  [calls, cursors, points] = [[], [], []];
  return Response.json(seen);
}

const observedEnvs = new WeakMap();

function observed(env) {
  if (!observedEnvs.has(env)) {
    const getByName = (name) => ({
      fetch(...request) {
        calls.push(name);
        if (faults.unreachable?.includes(name)) throw new Error("Network connection lost.");
        return env.INBOX.getByName(name).fetch(...request);
      },
    });
    // workerd has no Analytics Engine of its own.
    const writeDataPoint = (point) => {
      if (faults.analyticsFails) throw new Error("Analytics Engine write limit exceeded.");
      points.push(point);
    };
    observedEnvs.set(env, { ...env, INBOX: { getByName }, ANALYTICS: { writeDataPoint } });
  }
  return observedEnvs.get(env);
}

export default {
  fetch(request, env, ctx) {
    if (new URL(request.url).pathname === "/observer") return report(request);
    return worker.fetch(request, observed(env), ctx);
  },
  scheduled: (controller, env, ctx) => worker.scheduled(controller, observed(env), ctx),
};

export class Inbox extends RealInbox {
  constructor(state, env) {
    const { sql } = state.storage;
    const exec = sql.exec.bind(sql);
    sql.exec = (...query) => {
      const cursor = exec(...query);
      if (faults.countRows) cursors.push(cursor);
      return cursor;
    };
    super(state, observed(env));
  }

  async alarm() {
    while (faults.alarmsStall) await scheduler.wait(20);
    return super.alarm();
  }
}
