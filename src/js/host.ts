// What the Rust gateway asks of workerd. Each function does in one crossing what would take many
// through generic bindings, and decides nothing. `../host.rs` declares them.
//
// A `Uint8Array` argument is a view of wasm memory, valid only until the function first yields.

import { createHash, createHmac } from "node:crypto";
import { readUpload, type Upload, workerMemory } from "./upload.ts";

export { seal, unseal } from "./aes-gcm.ts";
export { dashboardAsset } from "./dashboard.ts";
export { exchange } from "./exchange.ts";
export { callObject } from "./object-call.ts";
export { releaseMemory, reserveMemory } from "./reservations.ts";
export { signRs256 } from "./rs256.ts";
export {
  acceptSocket,
  attach,
  attachmentOf,
  closeSocket,
  lastPingAt,
  openSocket,
  openSockets,
  sendText,
} from "./sockets.ts";

/** On until the first real event. Start-up allows no randomness, and no response with a body. */
export const rehearsal = { isOn: false };

export function log(line: string): void {
  if (!rehearsal.isOn) console.log(line);
}

export function randomId(): string {
  return rehearsal.isOn ? "rehearsal" : crypto.randomUUID();
}

/** A var or secret as JSON. Anything else in `env` is a binding. */
export function envValue(env: Record<string, unknown>, name: string): string | undefined {
  return Object.hasOwn(env, name) ? JSON.stringify(env[name]) : undefined;
}

/** The names of the vars and secrets, as JSON. A binding is an instance of some class. */
export function envNames(env: Record<string, unknown>): string {
  const isData = (value: unknown) =>
    Object(value) !== value ||
    Array.isArray(value) ||
    Object.getPrototypeOf(value) === Object.prototype;
  return JSON.stringify(Object.keys(env).filter((name) => isData(env[name])));
}

export function hasBinding(env: Record<string, unknown>, name: string): boolean {
  return Object.hasOwn(env, name) && typeof env[name] === "object";
}

export function hmac(hash: string, key: Uint8Array, ...parts: Uint8Array[]): Uint8Array {
  return parts.reduce((mac, part) => mac.update(part), createHmac(hash, key)).digest();
}

export function sha256(bytes: Uint8Array): Uint8Array {
  return createHash("sha256").update(bytes).digest();
}

/** `headers` is the JSON of name and value pairs. */
export function respond(status: number, headers: string, body: Uint8Array): Response {
  const content = body.length > 0 ? body.slice() : null;
  return new Response(content, { status, headers: JSON.parse(headers) });
}

const JSON_HEADERS = { "content-type": "application/json" };

/** Most replies are this simple, and text is cheaper to hand to workerd than bytes. */
export function respondJson(status: number, json: string): Response {
  return new Response(rehearsal.isOn ? null : json, { status, headers: JSON_HEADERS });
}

export function respondEmpty(status: number): Response {
  return new Response(null, { status });
}

export function readRequest(request: Request, limit: number): Promise<Upload> {
  return readUpload(request, limit, workerMemory);
}

export function countRejection(
  env: { ANALYTICS: AnalyticsEngineDataset },
  source: string,
  code: string,
): void {
  env.ANALYTICS.writeDataPoint({ indexes: [source], blobs: [source, code], doubles: [1] });
}

export function query(sql: SqlStorage, statement: string, params: unknown[]): unknown[][] {
  return [...sql.exec(statement, ...params).raw()];
}

/** A statement that gives no rows has run to its end when `exec` returns. */
export function run(sql: SqlStorage, statement: string, params: unknown[]): void {
  sql.exec(statement, ...params);
}

const ROLL_BACK = new Error("rolled back");

export function transact(storage: DurableObjectStorage, work: () => boolean): void {
  try {
    storage.transactionSync(() => {
      if (!work()) throw ROLL_BACK;
    });
  } catch (error) {
    if (error !== ROLL_BACK) throw error;
  }
}

/** Not awaited, so that the alarm commits together with the writes before it. */
export function setAlarm(storage: DurableObjectStorage, time: number): void {
  storage.setAlarm(time).catch((error: unknown) => {
    log(JSON.stringify({ decision: "fault", message: `the alarm was not set: ${error}` }));
  });
}
