// The Worker's entry: hands each event from workerd to the Rust gateway.

import { retryable } from "cloudflare:durable-objects";
import * as core from "#wasm/worker/worker.js";
import { rehearsal } from "./host.ts";
import { type Answer, answerFrom, surviving, watched } from "./instance.ts";
import { socketCallIn } from "./sockets.ts";
import { objectMemory, readUpload, workerMemory } from "./upload.ts";
import { warmUp } from "./warm-up.ts";

warmUp();

// Keyed by `env`, because Cloudflare may keep an isolate when only the bindings change.
const gateways = new WeakMap<object, () => core.Gateway>();

function gatewayFor(env: object): core.Gateway {
  let gateway = gateways.get(env);
  if (!gateway) {
    rehearsal.isOn = false;
    gateway = surviving(() => new core.Gateway(env));
    gateways.set(env, gateway);
  }
  return gateway();
}

async function serve(request: Request, env: object, ctx: ExecutionContext): Promise<Response> {
  const { method, url } = request;
  const limit = gatewayFor(env).bodyLimit(method, url);
  if (limit === undefined)
    return answerFrom(gatewayFor(env), (it) => it.serve(request, method, url));

  // The body is read here so that Rust can refuse a forgery in one synchronous call.
  const upload = await readUpload(request, limit, workerMemory, ctx);
  let answer: Answer | undefined;
  try {
    answer = answerFrom(gatewayFor(env), (it) =>
      it.receive(method, request.headers, url, upload, ctx),
    );
  } finally {
    const release = (): void => upload.release();
    // Storing goes on if the sender hangs up, so that its memory is always given back.
    if (answer instanceof Promise) ctx.waitUntil(answer.then(release, release));
    else release();
  }
  return answer;
}

const LARGEST_CALL = core.largestCall();
const LARGEST_MESSAGE = core.largestMessage();

export default {
  async fetch(request: Request, env: object, ctx: ExecutionContext): Promise<Response> {
    try {
      const response = await serve(request, env, ctx);
      const work = gatewayFor(env).afterwards();
      if (work) ctx.waitUntil(work);
      return response;
    } catch (error) {
      const requestId = crypto.randomUUID();
      console.log(JSON.stringify({ decision: "fault", requestId, message: String(error) }));
      const init = { status: 503, headers: { "retry-after": "5" } };
      return Response.json({ error: "unavailable", requestId }, init);
    }
  },

  async scheduled(_controller: ScheduledController, env: object): Promise<void> {
    await watched(gatewayFor(env).cron());
  },
};

export class Inbox implements DurableObject {
  static {
    // Every call is safe to repeat, so the runtime may retry one that might have arrived.
    retryable(Inbox.prototype.fetch);
  }

  readonly #actor: () => core.Actor;

  constructor(state: DurableObjectState, env: object) {
    this.#actor = surviving(() => gatewayFor(env).actor(state));
  }

  async fetch(request: Request): Promise<Response> {
    const upload = socketCallIn(request) ?? (await readUpload(request, LARGEST_CALL, objectMemory));
    try {
      return await answerFrom(this.#actor(), (actor) => actor.call(upload));
    } finally {
      upload.release();
    }
  }

  async alarm(): Promise<void> {
    await watched(this.#actor().alarm());
  }

  async webSocketMessage(socket: WebSocket, message: string | ArrayBuffer): Promise<void> {
    // Wasm's memory never shrinks, so a long message must not get there.
    const isUsable = typeof message === "string" && message.length <= LARGEST_MESSAGE;
    if (!isUsable) socket.close(1009, "messages are text of at most 2 MiB");
    await watched(this.#actor().socketEvent(socket, isUsable ? message : undefined));
  }

  async webSocketClose(socket: WebSocket): Promise<void> {
    await watched(this.#actor().socketEvent(socket, undefined));
  }

  async webSocketError(socket: WebSocket): Promise<void> {
    await this.webSocketClose(socket);
  }
}
