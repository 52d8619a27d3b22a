import { EXIT, Failure, misuse } from "./failure.ts";
import { LARGEST_REQUEST, readAtMost } from "./input.ts";

export interface Reply {
  status: number;
  headers: Headers;
  body: Buffer;
}

/** Reads an address as people type it. The text is not repeated, since it may hold a token. */
export function parseUrl(text: string, name: string): URL {
  const address = text.trim();
  const hasScheme = address.includes("://");
  const url = URL.parse(hasScheme ? address : `https://${address}`);
  if (!url || !["http:", "https:"].includes(url.protocol) || address.startsWith("/")) {
    throw misuse(`${name} must be a URL, such as https://hookward.example.workers.dev`);
  }
  if (url.username || url.password) throw misuse(`${name} must not hold a user name or password`);
  if (!hasScheme && isLoopback(url)) return new URL(`http://${address}`);
  return url;
}

export function isLoopback({ hostname }: URL): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);
}

/** Without the query, which may hold a token. */
export function showUrl(url: URL): string {
  return url.origin + url.pathname;
}

/** One request. A redirect is never followed: it would carry credentials elsewhere. */
export async function exchange(
  url: URL,
  init: RequestInit,
  timeoutSeconds: number,
): Promise<Reply> {
  const signal = AbortSignal.timeout(timeoutSeconds * 1000);
  let response: Response;
  let body: Buffer | undefined;
  try {
    response = await fetch(url, { ...init, redirect: "manual", signal });
    body = await readAtMost(response.body ?? [], LARGEST_REQUEST);
  } catch (error) {
    const cause = signal.aborted ? `waited ${timeoutSeconds} s` : causeOf(error);
    throw new Failure("unreachable", `no answer from ${url.origin} (${cause})`, {
      exit: EXIT.unavailable,
      hint: isLoopback(url) ? "Is `wrangler dev` running? --url names another Worker." : undefined,
    });
  }
  const { status, headers } = response;
  if (!body) throw refused("unexpected_reply", `the reply from ${url.origin} is too large`, status);
  refuseInterception(url, response);
  return { status, headers, body };
}

/** The body as a JSON object, if it is one. */
export function jsonOf({ body }: Reply): Record<string, unknown> | undefined {
  try {
    const value = JSON.parse(body.toString());
    return typeof value === "object" && value !== null ? value : undefined;
  } catch {
    return undefined;
  }
}

/** Recognises replies that come from something in front of the Worker. */
function refuseInterception(url: URL, { status, headers }: Response): void {
  if (headers.get("cf-mitigated") === "challenge") {
    const message = `Cloudflare answered ${status} with a bot challenge, before the Worker ran`;
    const hint =
      "Senders cannot solve it. Turn Bot Fight Mode off, or exempt this path in the WAF.";
    throw refused("bot_challenge", message, status, hint);
  }
  if (status < 300 || status > 399) return;
  const location = URL.parse(headers.get("location") ?? "", url.href);
  const target = location && headers.has("location") ? ` to ${showUrl(location)}` : "";
  const hint = location?.pathname.startsWith("/cdn-cgi/access/")
    ? "Cloudflare Access guards this path. Give it a Bypass policy."
    : "Senders do not follow redirects either. Use the final address, or remove the redirect.";
  throw refused(
    "redirect",
    `${showUrl(url)} answered ${status}, a redirect${target}`,
    status,
    hint,
  );
}

function refused(code: string, message: string, status: number, hint?: string): Failure {
  return new Failure(code, message, { exit: EXIT.refused, hint, details: { status } });
}

function causeOf(error: unknown): string {
  const cause = (error as Error).cause as NodeJS.ErrnoException | undefined;
  return cause?.code ?? cause?.message ?? "the request failed";
}
