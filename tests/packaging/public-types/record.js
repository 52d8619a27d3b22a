// Run by `npm run snapshot`.

import { writeFileSync } from "node:fs";
import { describeTypes, typedProject } from "./describe.js";
import { breakingChanges, formatSnapshot, readSnapshot, SNAPSHOT } from "./snapshot.js";

const script = { after: (cleanUp) => process.once("beforeExit", cleanUp) };
const recorded = readSnapshot();
const current = describeTypes(await typedProject(script));

if (!process.argv.includes("--check")) {
  writeFileSync(SNAPSHOT, formatSnapshot(current));
  for (const change of breakingChanges(recorded, current))
    console.warn(`may break users: ${change}`);
} else if (formatSnapshot(current) !== formatSnapshot(recorded)) {
  console.error("The snapshot of the public types is out of date: run `npm run snapshot`.");
  process.exitCode = 1;
}
