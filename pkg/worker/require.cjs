throw new Error(
  "hookward/worker is an ES module for Cloudflare Workers. In the Worker's entry file, write: " +
    'export { default, Inbox } from "hookward/worker";',
);
