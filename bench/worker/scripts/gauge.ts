// The real Worker, which also tells the size of its wasm memory at `GET /memory`.

let memory: WebAssembly.Memory | undefined;

const Spied = new Proxy(WebAssembly.Instance, {
  construct(Instance, [module, imports]) {
    const instance = new Instance(module, imports);
    memory = instance.exports.memory as WebAssembly.Memory;
    return instance;
  },
});
Object.assign(WebAssembly, { Instance: Spied });

// A static import would make the instance before the lines above have run.
const entry = "./index.js";
const real = await import(entry);

export const Inbox = real.Inbox;

export default {
  fetch(request: Request, env: object, ctx: ExecutionContext): Response {
    if (request.url.endsWith("/memory")) return Response.json(memory?.buffer.byteLength);
    return real.default.fetch(request, env, ctx);
  },
};
