// The real Worker. At /wrapper it collects garbage and gives the size of wasm's memory.

let memory;
WebAssembly.Instance = class extends WebAssembly.Instance {
  constructor(...parts) {
    super(...parts);
    memory = this.exports.memory;
  }
};
const { default: worker, Inbox } = await import("./index.js");

export { Inbox };

export default {
  fetch(request, env, ctx) {
    if (!request.url.endsWith("/wrapper")) return worker.fetch(request, env, ctx);
    // Buffers are freed behind a collection, which the next one waits for.
    gc();
    gc();
    // biome-ignore lint/suspicious/noDebugger: the test weighs the heap while the isolate waits here
    debugger;
    return Response.json(memory.buffer.byteLength);
  },
};
