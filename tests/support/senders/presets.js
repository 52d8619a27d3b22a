// A genuine request from any preset's sender, fit for `gateway.send` and for the library:
//
//   const request = signedRequest("slack");
//   createVerifier({ provider: "slack", secret: request.secret }).verify(request.body, request.headers);
//
// `signedRequest(provider, { ...request, at })` signs the same event afresh.

import {
  createHash,
  createPrivateKey,
  createPublicKey,
  generateKeyPairSync,
  randomUUID,
} from "node:crypto";
import { BODY_MARK } from "../leaks.js";
import { SAMPLES } from "./samples.js";
import { SIGNERS } from "./signers.js";

export const PRESETS = Object.keys(SIGNERS);

const ED25519_PKCS8_PREFIX = Buffer.from("302e020100300506032b657004220420", "hex");

/** An Ed25519 key pair, with the public key as raw bytes. */
export function ed25519(name) {
  const der = Buffer.concat([ED25519_PKCS8_PREFIX, sha256(name)]);
  const key = createPrivateKey({ key: der, format: "der", type: "pkcs8" });
  return {
    key,
    publicKey: Buffer.from(createPublicKey(key).export({ format: "jwk" }).x, "base64url"),
  };
}

const credentials = new Map();

/** `secret` is what a receiver is given, and `key` what the sender signs with. */
export function credentialsFor(provider, name = "current") {
  const label = `${provider} ${name}`;
  if (!credentials.has(label)) credentials.set(label, newCredentials(provider, label));
  return credentials.get(label);
}

function newCredentials(provider, label) {
  if (provider.startsWith("discord")) {
    const { key, publicKey } = ed25519(label);
    return { key, secret: publicKey.toString("hex") };
  }
  if (provider === "sendgrid") {
    const { privateKey, publicKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
    return {
      key: privateKey,
      secret: publicKey.export({ format: "der", type: "spki" }).toString("base64"),
    };
  }
  // The one form serves every sender: some decode it and the others use its text.
  const secret = `whsec_${sha256(label).toString("base64")}`;
  return { key: secret, secret };
}

export function signedRequest(provider, options = {}) {
  const {
    source = provider,
    id = randomUUID(),
    type = SAMPLES[provider].type,
    at = new Date(),
  } = options;
  const { url = `https://hooks.example.com/hooks/${source}`, method = "POST" } = options;
  const { secret = credentialsFor(provider).secret, signer = SIGNERS[provider] } = options;
  const key = options.key ?? options.secret ?? credentialsFor(provider).key;
  const body = Buffer.from(options.body ?? sampleBody(provider, { id, type, at }, options.fields));

  const signed = signer({ ...options, key, body, id, type, at, url, method });
  const headers = { "content-type": "application/json", ...signed };
  const expected = { type, ...identity(SAMPLES[provider].dedupe, id, body) };
  return { provider, source, secret, key, id, type, at, url, method, body, headers, expected };
}

/** `fields` are added to the event, as is the mark that the leak check looks for. */
function sampleBody(provider, event, fields = {}) {
  const sample = SAMPLES[provider].body(event);
  const extra = { mark: BODY_MARK, ...fields };
  if (sample instanceof URLSearchParams) return `${sample}&${new URLSearchParams(extra)}`;
  if (Array.isArray(sample)) return JSON.stringify(sample.with(0, { ...sample[0], ...extra }));
  return JSON.stringify({ ...sample, ...extra });
}

function identity(dedupe, id, body) {
  const hash = `sha256:${sha256(body).toString("hex")}`;
  return {
    id: { id, dedupeKey: id },
    "id+body": { id, dedupeKey: `${id}:${hash}` },
    body: { id: null, dedupeKey: hash },
    off: { id: null, dedupeKey: null },
  }[dedupe];
}

function sha256(data) {
  return createHash("sha256").update(data).digest();
}
