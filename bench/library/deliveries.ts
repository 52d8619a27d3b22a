import { createVerifier, type Provider } from "hookward";

export const SECRET = `whsec_${Buffer.alloc(32, "benchmark").toString("base64")}`;

export const SIZES = { "256 B": 256, "1 KiB": 1024, "20 KiB": 20 * 1024, "1 MB": 1_000_000 };

/** What a server behind a proxy sees beside the signature. */
const OTHER_HEADERS = {
  host: "hooks.example.com",
  "user-agent": "Sender/1.0 (+https://example.com/docs/webhooks)",
  accept: "*/*",
  "accept-encoding": "gzip",
  "content-type": "application/json; charset=utf-8",
  "x-forwarded-for": "192.0.2.1",
  "x-forwarded-proto": "https",
};

/** A body signed now, and a verifier that accepts it. */
export function delivery(provider: Provider, text: string) {
  const verifier = createVerifier({ provider, secret: SECRET });
  const body = Buffer.from(text);
  const headers = verifier.sign(body, { headers: OTHER_HEADERS });
  return { verifier, body, text, headers };
}

/** An event of exactly `bytes` bytes: as many line items as fit, and a note for the rest. */
export function eventOfSize(bytes: number): string {
  const event = (lines: unknown[], note: string) =>
    JSON.stringify({ id: "evt_3QfT8kLm2Xw9", type: "order.paid", data: { lines, note } });
  const line = { sku: "SKU-20418", name: "Linen notebook, dotted", quantity: 2, amount: 1850 };
  const count = Math.floor((bytes - event([], "").length) / (JSON.stringify(line).length + 1));
  const lines = Array.from({ length: count }, () => line);
  return event(lines, "x".repeat(bytes - event(lines, "").length));
}
