import { createHmac, createSecretKey, timingSafeEqual } from "node:crypto";

const MAX_BODY = 1024 * 1024;
const TOLERANCE_SECONDS = 300;

/** Standard Webhooks on `node:crypto` alone, with the key prepared and the body never copied. */
export function bareVerifier(secret: string) {
  const key = createSecretKey(secret.slice("whsec_".length), "base64");

  return (body: Uint8Array, headers: Record<string, string>): void => {
    const id = headers["webhook-id"];
    const timestamp = headers["webhook-timestamp"];
    const signatures = headers["webhook-signature"];
    if (body.length > MAX_BODY) throw new Error("The body is too large.");
    if (!id || !timestamp || !signatures) throw new Error("A header is missing.");
    const isFresh = Math.abs(Date.now() / 1000 - Number(timestamp)) <= TOLERANCE_SECONDS;
    if (!isFresh) throw new Error("The timestamp is outside the tolerance.");

    const expected = createHmac("sha256", key).update(`${id}.${timestamp}.`).update(body).digest();
    for (const entry of signatures.split(" ")) {
      if (!entry.startsWith("v1,")) continue;
      const signature = Buffer.from(entry.slice("v1,".length), "base64");
      if (signature.length === expected.length && timingSafeEqual(signature, expected)) return;
    }
    throw new Error("No signature matches.");
  };
}
