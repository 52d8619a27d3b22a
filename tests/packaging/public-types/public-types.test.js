import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { describeTypes, typedProject } from "./describe.js";
import { breakingChanges, readSnapshot } from "./snapshot.js";

test("the public types compile, and keep all that the snapshot records", async (t) => {
  const changes = breakingChanges(readSnapshot(), describeTypes(await typedProject(t)));
  const advice = "If none of these can break a user's code, run `npm run snapshot`.";
  assert.deepEqual(changes, [], [...changes, advice].join("\n"));
});

/** Edits of the shipped declarations, as `[what, file, from, to, the change reported]`. */
const EDITS = [
  ["a removed export", "index", /export \{ createVerifier.*/, "", /createVerifier: removed/],
  [
    "a value that became a type",
    "index",
    "export { createVerifier",
    "export type { createVerifier",
    /createVerifier: lost `exported as a value`/,
  ],
  [
    "a narrowed argument of a method",
    "types",
    "verify(body: RawBody",
    "verify(body: string",
    /Verifier: lost `requires verify\(body: RawBody/,
  ],
  [
    "an argument narrowed through its type's name",
    "types",
    "Uint8Array | ArrayBuffer",
    "Uint8Array",
    /RawBody: lost `\| ArrayBuffer`/,
  ],
  ["a removed option", "types", /tolerance\?.*/, "", /VerifierOptions: lost `has tolerance\?/],
  [
    "a new required option",
    "types",
    "tolerance?",
    "region: string; tolerance?",
    /VerifierOptions: gained `requires region: string`/,
  ],
  [
    "a peer's type swapped for another",
    "hono",
    '"hono"',
    '"other"',
    /lost `takes Context from "hono"/,
  ],
  ["a removed provider", "providers", '"github", ', "", /providers: lost `holds "github"`/],
];

test("the comparison", async (t) => {
  const project = await typedProject(t);
  const before = describeTypes(project);

  function changesAfter(file, from, to) {
    const path = `node_modules/hookward/dist/esm/${file}.d.ts`;
    const original = readFileSync(project.path(path), "utf8");
    const edited = original.replace(from, to);
    assert.notEqual(edited, original);
    project.write({ [path]: edited });
    try {
      return breakingChanges(before, describeTypes(project));
    } finally {
      project.write({ [path]: original });
    }
  }

  for (const [what, file, from, to, reported] of EDITS) {
    await t.test(`reports ${what}`, () => {
      assert.match(changesAfter(file, from, to).join("\n"), reported);
    });
  }

  await t.test("allows a new export, option and provider", () => {
    assert.deepEqual(changesAfter("index", /^/, "export declare function added(): void;"), []);
    assert.deepEqual(changesAfter("types", "tolerance?", "region?: string; tolerance?"), []);
    assert.deepEqual(changesAfter("providers", '"github"', '"added", "github"'), []);
  });

  await t.test("refuses types that do not compile", () => {
    assert.throws(() => changesAfter("types", "RawBody =", "Renamed ="), /no exported member|find/);
  });
});
