// The real Worker, on a clock that is `env.CLOCK_SHIFT` ms behind. /wrapper makes the calls to
// objects that it is given, and otherwise gives those that it has recorded.

import { env } from "cloudflare:workers";
import worker, { Inbox as RealInbox } from "./index.js";

const realNow = Date.now;
Date.now = () => realNow() - env.CLOCK_SHIFT;

const recorded = [];

async function callObject({ object, request }) {
  const reply = await env.INBOX.getByName(object).fetch("https://object/", {
    method: "POST",
    body: request,
  });
  return Response.json({ status: reply.status, reply: await reply.text() });
}

export default {
  async fetch(request, env, ctx) {
    if (!request.url.endsWith("/wrapper")) return worker.fetch(request, env, ctx);
    const message = await request.json();
    return message.object ? callObject(message) : Response.json(recorded);
  },
  scheduled: worker.scheduled,
};

export class Inbox extends RealInbox {
  #name;

  constructor(state, env) {
    const { storage } = state;
    const [getAlarm, setAlarm] = [storage.getAlarm.bind(storage), storage.setAlarm.bind(storage)];
    storage.setAlarm = (time) => setAlarm(time + env.CLOCK_SHIFT);
    storage.getAlarm = async () => {
      const time = await getAlarm();
      return time && time - env.CLOCK_SHIFT;
    };
    super(state, env);
    this.#name = state.id.name;
  }

  async fetch(incoming) {
    const request = await incoming.text();
    const response = await super.fetch(
      new Request(incoming.url, { method: "POST", body: request }),
    );
    const reply = await response.clone().text();
    const [status, type] = [response.status, response.headers.get("content-type")];
    recorded.push({ object: this.#name, request, status, type, reply });
    return response;
  }
}
