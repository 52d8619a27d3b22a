// workerd never fires a cron by itself, so this Worker fires the gateway's on request.
export default {
  async fetch(_request, env) {
    const { outcome } = await env.GATEWAY.scheduled({ cron: env.CRON });
    return new Response(outcome);
  },
};
