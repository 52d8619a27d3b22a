// Runs the Worker with one object out of reach. `GET /away?name=<object>` says which, if any.

import worker, { Inbox as RealInbox } from "./index.js";

let away;

export default {
  ...worker,
  fetch(request, env, ctx) {
    const { pathname, searchParams } = new URL(request.url);
    if (pathname !== "/away") return worker.fetch(request, env, ctx);
    away = searchParams.has("name") && String(env.INBOX.idFromName(searchParams.get("name")));
    return new Response();
  },
};

export class Inbox extends RealInbox {
  constructor(state, env) {
    super(state, env);
    this.id = String(state.id);
  }

  async fetch(request) {
    if (this.id !== away) return super.fetch(request);
    await request.arrayBuffer();
    throw new Error("This object is away");
  }
}
