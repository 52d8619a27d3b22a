// Serves the dashboard's files, which the build embeds. They hold no data, so they need no token.

import files from "hookward:dashboard";

const CONTENT_TYPES: Record<string, string> = {
  css: "text/css",
  html: "text/html",
  js: "text/javascript",
  svg: "image/svg+xml",
  txt: "text/plain",
};

const CONTENT_SECURITY_POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  // With no policy allowed, the browser refuses to parse any string as HTML or script.
  "require-trusted-types-for 'script'",
  "trusted-types 'none'",
].join("; ");

const HASHED_NAME = /\.[0-9a-f]{12}\./;

/** The reply to a GET of `path`, such as `/admin`, or `undefined` if there is no such file. */
export function dashboardAsset(path: string): Response | undefined {
  const name = path.replace(/^\/admin(\/|$)/, "") || "index.html";
  if (!Object.hasOwn(files, name)) return undefined;

  const extension = name.slice(name.lastIndexOf(".") + 1);
  return new Response(files[name], {
    headers: {
      "cache-control": HASHED_NAME.test(name) ? "max-age=31536000, immutable" : "no-cache",
      "content-security-policy": CONTENT_SECURITY_POLICY,
      "content-type": `${CONTENT_TYPES[extension]}; charset=utf-8`,
      "cross-origin-opener-policy": "same-origin",
      "cross-origin-resource-policy": "same-origin",
      "referrer-policy": "no-referrer",
      "x-content-type-options": "nosniff",
      "x-frame-options": "DENY",
      "x-robots-tag": "noindex",
    },
  });
}
