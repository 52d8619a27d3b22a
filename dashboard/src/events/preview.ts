// Reads the start of a body and lays it out, without ever changing a value in it.

/** More than this is neither fetched nor drawn. */
const TEXT_LIMIT = 128 * 2 ** 10;
const HEX_LIMIT = 2 ** 10;
const HEX_ROW = 16;
/** Indentation grows with the square of the depth. */
const DEPTH_LIMIT = 32;
const TOKEN_LIMIT = 20_000;

const JSON_TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|[{}[\],:]|[^\s{}[\],:]+/g;

export interface Token {
  text: string;
  kind?: "key" | "string" | "literal";
}

export interface Preview {
  /** How many of the body's bytes are shown. */
  shown: number;
  isText: boolean;
  raw: string;
  formatted?: Token[];
}

export async function readPreview(response: Response, size: number): Promise<Preview> {
  const bytes = await readStart(response, TEXT_LIMIT);
  const isCut = bytes.length < size;
  const text = decode(bytes, isCut);
  if (text === undefined) {
    const start = bytes.subarray(0, HEX_LIMIT);
    return { shown: start.length, isText: false, raw: hexDump(start) };
  }
  const formatted = isCut ? undefined : formatJson(text);
  return { shown: bytes.length, isText: true, raw: text, formatted };
}

async function readStart(response: Response, limit: number): Promise<Uint8Array> {
  const bytes = new Uint8Array(limit);
  const reader = response.body?.getReader();
  let length = 0;
  while (reader && length < limit) {
    const { value } = await reader.read();
    if (!value) break;
    const part = value.subarray(0, limit - length);
    bytes.set(part, length);
    length += part.length;
  }
  await reader?.cancel();
  return bytes.subarray(0, length);
}

function decode(bytes: Uint8Array, isCut: boolean): string | undefined {
  try {
    // As a stream, a character that the cut has split is left out instead of refused.
    const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
    return decoder.decode(bytes, { stream: isCut });
  } catch {
    return undefined;
  }
}

function hexDump(bytes: Uint8Array): string {
  const hex = (value: number, width: number) => value.toString(16).padStart(width, "0");
  const rows = [];
  for (let offset = 0; offset < bytes.length; offset += HEX_ROW) {
    const row = [...bytes.subarray(offset, offset + HEX_ROW)];
    const digits = row.map((byte) => hex(byte, 2)).join(" ");
    const letters = String.fromCharCode(...row).replace(/[^ -~]/g, ".");
    rows.push(`${hex(offset, 4)}  ${digits.padEnd(HEX_ROW * 3)} ${letters}`);
  }
  return rows.join("\n");
}

/**
 * Indents JSON by moving only its white space. Parsing and printing it would round large numbers,
 * drop repeated keys and reorder others.
 */
function formatJson(text: string): Token[] | undefined {
  try {
    JSON.parse(text);
  } catch {
    return undefined;
  }
  const source = text.match(JSON_TOKEN) ?? [];
  if (source.length > TOKEN_LIMIT) return undefined;

  const opens = (token?: string) => token === "{" || token === "[";
  const closes = (token?: string) => token === "}" || token === "]";
  const tokens: Token[] = [];
  let depth = 0;
  const newLine = () => `\n${"  ".repeat(depth)}`;
  for (const [index, token] of source.entries()) {
    const next = source[index + 1];
    if (opens(token)) {
      if (++depth > DEPTH_LIMIT) return undefined;
      tokens.push({ text: closes(next) ? token : token + newLine() });
    } else if (closes(token)) {
      depth--;
      tokens.push({ text: opens(source[index - 1]) ? token : newLine() + token });
    } else if (token === ",") {
      tokens.push({ text: token + newLine() });
    } else if (token === ":") {
      tokens.push({ text: ": " });
    } else if (token.startsWith('"')) {
      tokens.push({ text: token, kind: next === ":" ? "key" : "string" });
    } else {
      tokens.push({ text: token, kind: "literal" });
    }
  }
  return tokens;
}
