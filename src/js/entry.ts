// The Worker's entry: hands each event from workerd to the Rust gateway.

import * as core from "#wasm/worker/worker.js";
import module from "#wasm/worker/worker_bg.wasm";
import { edgeMemory, objectMemory } from "./memory.ts";
import { readUpload } from "./upload.ts";

/** The largest body, and room for the call that it comes with. */
const LARGEST_CALL = 26 * 2 ** 20;

core.initSync({ module });

/**
 * Makes a Rust value on first use, and again after a panic, which replaces the wasm instance and
 * leaves every handle into it dangling.
 */
function surviving<T>(make: () => T): () => T {
  let value: T | undefined;
  let instance: number | undefined;
  return () => {
    const current: number = core.__worker_init_state().instanceId;
    if (value === undefined || instance !== current) {
      value = make();
      instance = current;
    }
    return value;
  };
}

// Keyed by `env`, because Cloudflare may keep an isolate when only the bindings change.
const gateways = new WeakMap<object, () => core.Gateway>();

function gatewayFor(env: object): core.Gateway {
  let gateway = gateways.get(env);
  if (!gateway) {
    gateway = surviving(() => new core.Gateway(env));
    gateways.set(env, gateway);
  }
  return gateway();
}

async function serve(request: Request, env: object, ctx: ExecutionContext): Promise<Response> {
  const { method, url } = request;
  const limit = gatewayFor(env).bodyLimit(method, url);
  if (limit === undefined) return gatewayFor(env).serve(request, method, url);

  // The body is read here so that Rust can refuse a forgery in one synchronous call.
  const upload = await readUpload(request, limit, edgeMemory);
  let answer: Response | Promise<Response> | undefined;
  try {
    answer = gatewayFor(env).receive(request.headers, url, upload, ctx);
  } finally {
    // Storing goes on if the sender hangs up, so that its memory is always given back.
    if (answer instanceof Promise) ctx.waitUntil(answer.finally(() => upload.release()));
    else upload.release();
  }
  return answer as Response | Promise<Response>;
}

export default {
  async fetch(request: Request, env: object, ctx: ExecutionContext): Promise<Response> {
    try {
      return await serve(request, env, ctx);
    } catch (error) {
      const requestId = crypto.randomUUID();
      console.log(JSON.stringify({ decision: "fault", requestId, message: String(error) }));
      const init = { status: 503, headers: { "retry-after": "5" } };
      return Response.json({ error: "unavailable", requestId }, init);
    }
  },

  async scheduled(_controller: ScheduledController, env: object): Promise<void> {
    await gatewayFor(env).patrol();
  },
};

export class Inbox implements DurableObject {
  readonly #actor: () => core.Actor;

  constructor(state: DurableObjectState, env: object) {
    this.#actor = surviving(() => gatewayFor(env).actor(state));
  }

  async fetch(request: Request): Promise<Response> {
    const upload = await readUpload(request, LARGEST_CALL, objectMemory);
    try {
      return await this.#actor().call(upload);
    } finally {
      upload.release();
    }
  }

  async alarm(): Promise<void> {
    await this.#actor().alarm();
  }
}
