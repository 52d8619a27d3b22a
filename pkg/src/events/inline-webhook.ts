import { ConfigError } from "../errors.ts";

// Xberg answers 400 past any of these.
const MAX_ENTRIES = 100;
const MAX_KEY_CHARACTERS = 255;
const MAX_VALUE_CHARACTERS = 1024;
const MAX_JSON_BYTES = 8192;

export interface InlineWebhookOptions {
  /** An https address without credentials. */
  url: string | URL;
  /** Required, because Xberg does not sign without one. `undefined` throws `invalid_secret`. */
  secret: string | undefined;
  /** Echoed in the event: the place for your own correlation ID. */
  metadata?: Readonly<Record<string, string>> | undefined;
}

/** The `webhook` field of an Xberg request. */
export interface InlineWebhook {
  url: string;
  secret: string;
  metadata?: Record<string, string>;
}

/**
 * Builds the `webhook` field of an Xberg request, or throws a `ConfigError`.
 *
 * @example
 * await client.extract({ file, webhook: inlineWebhook({ url, secret, metadata: { order: "17" } }) });
 */
export function inlineWebhook({ url, secret, metadata }: InlineWebhookOptions): InlineWebhook {
  const webhook = { url: checkUrl(url), secret: checkSecret(secret) };
  return metadata === undefined ? webhook : { ...webhook, metadata: checkMetadata(metadata) };
}

function checkUrl(given: string | URL): string {
  const url = URL.canParse(given) ? new URL(given) : undefined;
  if (url?.protocol !== "https:") throw invalid("url must be a full https:// address");
  if (url.username || url.password) throw invalid("url must not hold a user name or password");
  return url.href;
}

function checkSecret(secret: unknown): string {
  // Verification drops white space around a secret, so Xberg must sign without it too.
  const trimmed = typeof secret === "string" ? secret.trim() : "";
  if (trimmed !== "") return trimmed;
  throw new ConfigError(
    "invalid_secret",
    "the secret is unset or empty; without one Xberg sends unsigned webhooks, which are refused",
  );
}

function checkMetadata(metadata: Readonly<Record<string, string>>): Record<string, string> {
  if (Object.prototype.toString.call(metadata) !== "[object Object]") {
    throw invalid("metadata must be a plain object of strings");
  }
  const entries = Object.entries(metadata);
  checkLimit("metadata", entries.length, MAX_ENTRIES, "entries");
  for (const [key, value] of entries) {
    if (key === "") throw invalid("a metadata key is empty");
    checkLimit("a metadata key", [...key].length, MAX_KEY_CHARACTERS, "characters");
    const name = `metadata[${JSON.stringify(key)}]`;
    if (typeof value !== "string") throw invalid(`${name} must be a string`);
    checkLimit(name, [...value].length, MAX_VALUE_CHARACTERS, "characters");
  }
  const copy = Object.fromEntries(entries);
  const { length } = new TextEncoder().encode(JSON.stringify(copy));
  checkLimit("metadata", length, MAX_JSON_BYTES, "bytes as JSON");
  return copy;
}

function checkLimit(what: string, count: number, limit: number, unit: string): void {
  if (count > limit) throw invalid(`${what} has ${count} ${unit}; Xberg allows ${limit}`);
}

function invalid(message: string): ConfigError {
  return new ConfigError("invalid_config", message);
}
