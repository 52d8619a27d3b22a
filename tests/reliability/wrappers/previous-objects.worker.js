// The real Worker, in front of stand-ins for the objects of format 1. A stand-in understands a call
// that has every field of one in `env.CALLS`, and gives the reply that was recorded for it.

export { default } from "./index.js";

const isTable = (value) => typeof value === "object" && value !== null;

function hasFieldsOf(old, current) {
  if (old === null || current === null) return true;
  if (!isTable(old) || !isTable(current)) return typeof old === typeof current;
  return Object.entries(old).every(
    ([name, value]) => name in current && hasFieldsOf(value, current[name]),
  );
}

const callIn = (request) => JSON.parse(request.split("\n", 1)[0]);

export class Inbox {
  constructor(state, env) {
    this.known = env.CALLS.filter(({ object }) => object === state.id.name);
  }

  async fetch(request) {
    const call = callIn(await request.text());
    const match = this.known.find((old) => hasFieldsOf(callIn(old.request), call));
    if (match) {
      const { reply, status, type } = match;
      return new Response(reply, { status, headers: { "content-type": type } });
    }
    console.log(`Format 1 does not know this call: ${JSON.stringify(call)}`);
    return Response.json({ internal: "unknown call" }, { status: 503 });
  }
}
