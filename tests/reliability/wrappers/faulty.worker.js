// The real Worker, on a platform that fails as a test tells it to at /wrapper.

let wasm;
let instances = 0;
WebAssembly.Instance = class extends WebAssembly.Instance {
  constructor(...parts) {
    super(...parts);
    wasm = this.exports;
    instances += 1;
  }
};
const { default: worker, Inbox: RealInbox } = await import("./index.js");

/**
 * - `statement`: the SQL statement that fails, counted from 1. `sql` picks one by pattern instead.
 * - `reset`: that statement takes the object down, and does not merely throw.
 * - `maxPages`: SQLite's own limit on the size of a database.
 * - `call`: `{ to, times, after, flags }` fails calls to objects whose name starts with `to`,
 *   `after` the object has answered or else before it hears of them.
 * - `crash`: `{ at, how }` breaks the wasm instance once, at the log line with that decision.
 */
let faults = {};
let seen = { statements: 0, calls: [], struck: false };

function strike() {
  seen.struck = true;
  faults = {};
}

const log = console.log;
console.log = (line) => {
  const { crash } = faults;
  if (crash && line.includes(`"decision":"${crash.at}"`)) {
    strike();
    if (crash.how === "exception") throw new Error("an exception passes through Rust");
    // An allocation that cannot succeed is a real abort, as a panic is.
    wasm.__wbindgen_malloc(2 ** 32 - 1, 1);
  }
  log(line);
};

async function callObject(env, name, request) {
  seen.calls.push(name);
  const { call } = faults;
  const send = () => env.INBOX.getByName(name).fetch(...request);
  if (!call || !name.startsWith(call.to) || call.times-- <= 0) return send();
  if (call.after) await (await send()).text();
  throw Object.assign(new Error("Network connection lost."), call.flags);
}

const faultyEnvs = new WeakMap();

function faulty(env) {
  const getByName = (name) => ({ fetch: (...request) => callObject(env, name, request) });
  if (!faultyEnvs.has(env)) faultyEnvs.set(env, { ...env, INBOX: { getByName } });
  return faultyEnvs.get(env);
}

export default {
  async fetch(request, env, ctx) {
    if (!request.url.endsWith("/wrapper")) return worker.fetch(request, faulty(env), ctx);
    const report = Response.json({ ...seen, instances });
    faults = await request.json();
    seen = { statements: 0, calls: [], struck: false };
    return report;
  },
  scheduled: (controller, env) => worker.scheduled(controller, faulty(env)),
};

export class Inbox extends RealInbox {
  constructor(state, env) {
    const { sql } = state.storage;
    const exec = sql.exec.bind(sql);
    sql.exec = (query, ...parameters) => {
      const { statement, sql: pattern, reset, maxPages } = faults;
      if (maxPages) sql.setMaxPageCountForTest(maxPages);
      seen.statements += 1;
      if (seen.statements === statement || (pattern && new RegExp(pattern).test(query))) {
        strike();
        if (reset) state.abort("the object was moved");
        throw new Error("disk I/O error: SQLITE_IOERR");
      }
      return exec(query, ...parameters);
    };
    super(state, faulty(env));
  }
}
