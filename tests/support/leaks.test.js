import assert from "node:assert/strict";
import { test } from "node:test";
import { probb, startGateway } from "./index.js";

const leaks = {
  body: "await request.text()",
  secret: "env.ORIGIN_SECRET.slice(6)",
  signature: 'request.headers.get("webhook-signature")',
};
const places = {
  "the logs": (leak) => `console.error(${leak}); return new Response();`,
  "a reply": (leak) => `return new Response(${leak});`,
};

for (const [kind, leak] of Object.entries(leaks)) {
  for (const [place, reveal] of Object.entries(places)) {
    test(`a gateway's clean-up fails if a ${kind} is in ${place}`, async () => {
      const wrapper = `
        export { Inbox } from "./index.js";
        export default { async fetch(request, env) { ${reveal(leak)} } };`;
      const hooks = [];
      const { gateway } = await startGateway({ after: (hook) => hooks.push(hook) }, { wrapper });

      await assert.rejects(gateway.send(probb()).finally(hooks[0]), {
        message: new RegExp(`^A ${kind} leaked into ${place}`),
      });
    });
  }
}
