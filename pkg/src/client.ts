import { ConfigError } from "./errors.ts";

const TIMEOUT_MS = 10_000;

interface Expectation {
  /** The Worker's address, such as `https://hooks.example.com`. A path in it is ignored. */
  gateway: string | URL | undefined;
  /** The Worker's `EXPECT_TOKEN`. */
  token: string | undefined;
  /** The source's name in the Worker's configuration. */
  source: string;
  /** What the closing event will be about, such as Xberg's job ID. */
  subject: string;
  /** How long to wait for it, such as `"10m"`. */
  within: string;
  /** Further headers, such as Cloudflare Access's. */
  headers?: Readonly<Record<string, string>> | undefined;
  /** Replaces the ten-second timeout. */
  signal?: AbortSignal | undefined;
}

/** The Worker refused the call, or did not answer. */
export class GatewayError extends Error {
  override readonly name = "GatewayError";
  /** The Worker's own code, such as `unknown_source`, or `unreachable` or `unexpected_reply`. */
  readonly code: string;
  /** The HTTP status, or null if there was no reply. */
  readonly status: number | null;

  constructor(code: string, status: number | null, message: string, options?: { cause: unknown }) {
    super(message, options);
    this.code = code;
    this.status = status;
  }
}

/**
 * Asks the Worker for one `hookward.event_overdue` notice unless an event closes `subject` in time.
 * Asking again moves the deadline, so a failed call is safe to repeat.
 *
 * @example
 * await expectEvent({ gateway, token, source: "xberg", subject: job.id, within: "10m" });
 */
export async function expectEvent(
  expectation: Expectation,
): Promise<{ source: string; subject: string; dueAt: Date }> {
  const { gateway, token, source, subject, within, signal } = expectation;
  const url = routeOf(gateway);
  const headers = checkHeaders(expectation.headers);
  headers.set("authorization", `Bearer ${checkToken(token)}`);
  headers.set("content-type", "application/json");

  const response = await fetch(url, {
    method: "POST",
    headers,
    body: JSON.stringify({ source, subject, within }),
    redirect: "manual",
    signal: signal ?? AbortSignal.timeout(TIMEOUT_MS),
  }).catch((cause: unknown) => {
    throw new GatewayError("unreachable", null, `${url.host} did not answer`, { cause });
  });

  const { dueAt, error, message }: Record<string, unknown> =
    (await response.json().catch(() => null)) ?? {};
  if (response.ok && typeof dueAt === "string") return { source, subject, dueAt: new Date(dueAt) };
  if (typeof error === "string") {
    throw new GatewayError(error, response.status, typeof message === "string" ? message : error);
  }
  throw new GatewayError(
    "unexpected_reply",
    response.status,
    `${url.host} answered ${response.status}, but not as Hookward does; check the address, and ` +
      "any login or redirect in front of it",
  );
}

function routeOf(gateway: string | URL | undefined): URL {
  const base = gateway && URL.canParse(gateway) ? new URL(gateway) : undefined;
  if (base?.protocol !== "https:" && base?.protocol !== "http:") {
    throw new ConfigError("invalid_config", "gateway must be the Worker's address, with https://");
  }
  return new URL("/admin/api/expectations", base.origin);
}

/** Checked here because the error for a bad header would quote the token. */
function checkToken(token: string | undefined): string {
  const trimmed = typeof token === "string" ? token.trim() : "";
  if (/^[ -~]+$/.test(trimmed)) return trimmed;
  throw new ConfigError("invalid_secret", "the token is unset, empty or not printable ASCII");
}

function checkHeaders(headers: Expectation["headers"]): Headers {
  try {
    return new Headers(headers);
  } catch {
    // The runtime's own message quotes the value, which may be a secret.
    throw new ConfigError("invalid_config", "headers holds a name or value that HTTP cannot carry");
  }
}
