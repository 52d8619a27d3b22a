// Started by scripts/bench.ts, once the package is built and the peers are installed.

import { mkdirSync, writeFileSync } from "node:fs";
import { table } from "./harness/table.ts";
import { SUITES } from "./suites.ts";

const names = process.argv.slice(2);
const unknown = names.find((name) => !Object.hasOwn(SUITES, name));
if (unknown !== undefined) {
  console.error(`No suite is named ${unknown}. There are: ${Object.keys(SUITES).join(", ")}`);
  process.exit(1);
}

mkdirSync("build/bench", { recursive: true });
for (const [name, suite] of Object.entries(SUITES)) {
  if (names.length > 0 && !names.includes(name)) continue;
  console.log(`\n## ${name}\n`);
  const results = await Array.fromAsync(suite());
  console.log(table(results));
  writeFileSync(`build/bench/${name}.json`, JSON.stringify(results, null, 2));
}
