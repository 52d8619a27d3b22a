import { createHash } from "node:crypto";

const CHARACTERS = [...'abcXYZ019 .,=&%+/\\"<>\r\n\t\u001bé中\u2028🎉'];

/** Repeatable choices. `SEED=<anything> npm test -- senders` explores others. */
export function seeded(name) {
  let count = 0;
  const below = (limit) => {
    const draw = `${process.env.SEED ?? 1} ${name} ${count++}`;
    return createHash("sha256").update(draw).digest().readUInt32BE() % limit;
  };
  const pick = (items) => items[below(items.length)];
  const text = (length) => Array.from({ length }, () => pick(CHARACTERS)).join("");
  return { below, pick, text };
}
