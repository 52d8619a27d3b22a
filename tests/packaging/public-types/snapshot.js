import { readFileSync } from "node:fs";
import { join } from "node:path";

export const SNAPSHOT = join(import.meta.dirname, "snapshot.txt");

export function formatSnapshot(types) {
  return [...types].map(([key, facts]) => `${[key, ...facts].join("\n  ")}\n`).join("\n");
}

export function readSnapshot() {
  const blocks = readFileSync(SNAPSHOT, "utf8").trim().split("\n\n");
  return new Map(blocks.map((block) => block.split("\n  ")).map(([key, ...facts]) => [key, facts]));
}

/**
 * What could break a user's code: a fact that no longer holds, or a new required member of an old
 * interface. It errs on the safe side, so a harmless rewording is listed too.
 */
export function breakingChanges(before, after) {
  return [...before].flatMap(([key, old]) => {
    const current = after.get(key);
    if (!current) return [`${key}: removed`];
    const lost = old.filter((fact) => !current.includes(fact));
    const demanded = current.filter((fact) => fact.startsWith("requires ") && !old.includes(fact));
    return [
      ...lost.map((fact) => `${key}: lost \`${fact}\``),
      ...demanded.map((fact) => `${key}: gained \`${fact}\``),
    ];
  });
}
