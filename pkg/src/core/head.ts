import { ConfigError } from "../errors.ts";
import type { HeadersInput } from "../types.ts";

/** All that tells an ASCII capital from its small letter. */
const CASE_BIT = 0x20;

/** Packs what the core reads of a request's head into the one string that `head.rs` unpacks. */
export function packHead(
  names: readonly string[],
  headers: HeadersInput,
  method: string | undefined,
  url: string | undefined,
): string {
  let packed = field(method) + field(url);
  for (const value of headerValues(names, headers)) packed += field(value);
  return packed;
}

/** The lower-case names of all the headers, as far as they can be listed. */
export function headerNames(headers: HeadersInput): string[] {
  const entries =
    Symbol.iterator in Object(headers) ? (headers as Headers) : Object.entries(headers);
  return Array.from(entries, ([name]) => name.toLowerCase());
}

function field(value: string | null | undefined): string {
  return value === undefined || value === null ? "\0" : `=${value}\0`;
}

function headerValues(names: readonly string[], headers: HeadersInput): (string | null)[] {
  if (typeof headers !== "object" || headers === null || Array.isArray(headers)) {
    throw new ConfigError(
      "invalid_config",
      "headers must be all of the request's headers, as a Headers or a record",
    );
  }
  if (hasGetter(headers)) return names.map((name) => headers.get(name) ?? null);

  const values = names.map((): string | null => null);
  for (const name of Object.keys(headers)) {
    const index = indexOfName(names, name);
    if (index < 0) continue;
    const value = headers[name];
    if (value === undefined || value === null) continue;
    const text = Array.isArray(value) ? value.join(", ") : String(value);
    values[index] = values[index] === null ? text : `${values[index]}, ${text}`;
  }
  return values;
}

function indexOfName(names: readonly string[], name: string): number {
  for (let index = 0; index < names.length; index++) {
    if (isSpelling(name, names[index] ?? "")) return index;
  }
  return -1;
}

/** Lower-casing is slow, and the length and last letter rule out nearly every other header. */
function isSpelling(name: string, lowerCase: string): boolean {
  const last = lowerCase.length - 1;
  if (name.length !== lowerCase.length) return false;
  if ((name.charCodeAt(last) ^ lowerCase.charCodeAt(last)) & ~CASE_BIT) return false;
  return name === lowerCase || name.toLowerCase() === lowerCase;
}

function hasGetter(headers: HeadersInput): headers is Extract<HeadersInput, { get: unknown }> {
  return typeof headers.get === "function";
}
