// Runs the Worker with its clock set back, so that a day of history takes seconds to make.
// `GET /clock?behind=<ms>` moves the clock.

import worker, { Inbox as RealInbox } from "./index.js";

const realNow = Date.now;
let behind = 0;
Date.now = () => realNow() - behind;

export default {
  ...worker,
  fetch(request, env, ctx) {
    const { pathname, searchParams } = new URL(request.url);
    if (pathname !== "/clock") return worker.fetch(request, env, ctx);
    behind = Number(searchParams.get("behind"));
    return new Response();
  },
};

export class Inbox extends RealInbox {
  constructor(state, env) {
    // Alarms ring by the real clock.
    const setAlarm = state.storage.setAlarm.bind(state.storage);
    state.storage.setAlarm = (time) => setAlarm(time + behind);
    super(state, env);
  }
}
