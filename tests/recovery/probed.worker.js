// The real Worker, with a route through which a test moves its clock, traps calls to its objects
// and reads what they cost. Local workerd runs the Worker and its objects in one isolate.
import worker, { Inbox as RealInbox } from "./index.js";

const FOR_EVER = 600_000;

const probe = {
  /** How far the Worker's clock runs ahead, in ms. */
  ahead: 0,
  /** A call that holds every text in `naming` is made to `fail`, or done and then left to `hang`. */
  trap: null,
  trapped: 0,
  calls: 0,
  /** Rows and alarms. */
  writes: 0,
};

const realNow = Date.now;
Date.now = () => realNow() + probe.ahead;

export default {
  ...worker,
  async fetch(request, env, ctx) {
    if (new URL(request.url).pathname !== "/probe") return worker.fetch(request, env, ctx);
    return Response.json(Object.assign(probe, await request.json()));
  },
};

export class Inbox extends RealInbox {
  constructor(state, env) {
    instrument(state.storage);
    super(state, env);
  }

  async fetch(request) {
    probe.calls += 1;
    const { trap } = probe;
    const call = trap && (await request.clone().text());
    if (!trap?.naming.every((text) => call.includes(text))) return super.fetch(request);

    if (trap.effect === "hang") await super.fetch(request);
    probe.trapped += 1;
    if (trap.effect === "hang") await scheduler.wait(FOR_EVER);
    throw new Error("The object was reset");
  }
}

function instrument(storage) {
  const exec = storage.sql.exec.bind(storage.sql);
  storage.sql.exec = (...statement) => {
    const cursor = exec(...statement);
    // The count is complete once the caller has read the cursor.
    queueMicrotask(() => {
      probe.writes += cursor.rowsWritten;
    });
    return cursor;
  };

  // Alarms ring by the real clock.
  const [getAlarm, setAlarm] = [storage.getAlarm.bind(storage), storage.setAlarm.bind(storage)];
  storage.getAlarm = async () => {
    const time = await getAlarm();
    // One that is already late stays as it is, and so looks later still.
    return time > realNow() ? time + probe.ahead : time;
  };
  storage.setAlarm = (time) => {
    probe.writes += 1;
    return setAlarm(time - probe.ahead);
  };
}
