export {
  ConfigError,
  type ConfigErrorCode,
  WebhookError,
  type WebhookErrorCode,
} from "./errors.ts";
export type { GatewayNotice } from "./events/notices.ts";
export { type Provider, providers } from "./providers.ts";
export type { Scheme } from "./scheme.ts";
export type {
  EventOf,
  Explanation,
  HandshakeReply,
  HeadersInput,
  HookwardEvent,
  RawBody,
  RequestContext,
  Secret,
  SignOptions,
  Verifier,
  VerifierOptions,
  WebhookEvent,
} from "./types.ts";
export { createVerifier } from "./verifier.ts";
