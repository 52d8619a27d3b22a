// The provider table of docs/providers.md, made from the presets.
// `node tests/senders/table.js` rewrites it, and table.test.js fails while it is stale.

import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { ORACLES } from "./oracles.js";

export const PAGE = new URL("../../docs/providers.md", import.meta.url);
const PRESETS = new URL("../../crates/verify/presets/", import.meta.url);
const TABLE = /(?<=<!-- table: .*-->\n)[\s\S]*?(?=<!-- end of table -->)/;

const code = (text) => `\`${text}\``;
const first = (values) => [values].flat()[0];

const COLUMNS = {
  Provider: (_, name) => code(name),
  Secret: ({ alternatives = [], ...main }) =>
    [...new Set([main, ...alternatives].map((method) => secret({ ...main, ...method })))].join(
      "; or ",
    ),
  ID: ({ id, dedupe }) =>
    id ? place(id, " = ") : { body: "none; the body's hash", off: "none" }[dedupe],
  "ID signed": ({ id, signed }) =>
    id ? (id.pointer || signed.includes("{id}") ? "yes" : "**no**") : "",
  Type: ({ type }) => (type ? place(type, " + ") : ""),
  "Time signed": ({ timestamp }) =>
    timestamp ? `yes, ${timestamp.past_tolerance ?? timestamp.tolerance ?? 300} s` : "no",
  Body: ({ max_body = 2 ** 20 }) => `${max_body / 2 ** 20} MiB`,
  Handshake: ({ handshake = "none" }) => (handshake === "none" ? "" : "yes"),
  "Checked against": (_, name) => code(ORACLES[name]?.sdk ?? "node:crypto"),
};

function secret({ algorithm, key, key_prefix }) {
  const form = key !== "text" && key_prefix ? `${code(key_prefix)} ${key}` : key;
  return algorithm.startsWith("hmac") ? form : `public key, ${form}`;
}

function place({ header, pointer }, joiner) {
  return [header, pointer].filter(Boolean).map(first).map(code).join(joiner);
}

function preset(name) {
  const own = JSON.parse(readFileSync(new URL(`${name}.json`, PRESETS), "utf8"));
  return own.extends ? { ...preset(own.extends), ...own } : own;
}

export function withCurrentTable(page) {
  if (!TABLE.test(page)) throw new Error("The page has lost the comments around its table.");
  const names = readdirSync(PRESETS)
    .map((file) => file.replace(".json", ""))
    .sort();
  const rows = [
    Object.keys(COLUMNS),
    Object.keys(COLUMNS).map(() => "---"),
    ...names.map((name) => Object.values(COLUMNS).map((cell) => cell(preset(name), name))),
  ];
  return page.replace(
    TABLE,
    () => `\n${rows.map((cells) => `| ${cells.join(" | ")} |\n`).join("")}\n`,
  );
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  writeFileSync(PAGE, withCurrentTable(readFileSync(PAGE, "utf8")));
}
