// The real Worker in front of objects that cost nothing, so that only its own time is measured.

// The module exists only beside the built Worker.
const entry = "./index.js";
const real = await import(entry);

export const Inbox = real.Inbox;

const INBOX = { getByName: () => ({ fetch: async () => new Response(null, { status: 204 }) }) };

let stubbed: object | undefined;

export default {
  fetch(request: Request, env: object, ctx: ExecutionContext) {
    if (request.url.endsWith("/wrapper")) return Response.json({});
    stubbed ??= { ...env, INBOX };
    return real.default.fetch(request, stubbed, ctx);
  },
};
