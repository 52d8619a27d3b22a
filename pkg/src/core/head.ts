import { ConfigError } from "../errors.ts";
import type { HeadersInput } from "../types.ts";

/** Packs what the core reads of a request's head into the one string that `head.rs` unpacks. */
export function packHead(
  names: readonly string[],
  headers: HeadersInput,
  method: string | undefined,
  url: string | undefined,
): string {
  let packed = `${field(method)}\0${field(url)}`;
  for (const value of headerValues(names, headers)) packed += `\0${field(value)}`;
  return packed;
}

/** The lower-case names of all the headers, as far as they can be listed. */
export function headerNames(headers: HeadersInput): string[] {
  const entries =
    Symbol.iterator in Object(headers) ? (headers as Headers) : Object.entries(headers);
  return Array.from(entries, ([name]) => name.toLowerCase());
}

function field(value: string | null | undefined): string {
  return value === undefined || value === null ? "" : `=${value}`;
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
    const index = names.indexOf(name.toLowerCase());
    if (index < 0) continue;
    const value = headers[name];
    if (value === undefined || value === null) continue;
    const text = Array.isArray(value) ? value.join(", ") : String(value);
    values[index] = values[index] === null ? text : `${values[index]}, ${text}`;
  }
  return values;
}

function hasGetter(headers: HeadersInput): headers is Extract<HeadersInput, { get: unknown }> {
  return typeof headers.get === "function";
}
