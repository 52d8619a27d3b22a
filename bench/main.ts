// Started by scripts/bench.ts, once the package is built and the peers are installed.

import { Failure } from "../scripts/setup/shell.mjs";
import { publish, save } from "./harness/saved.ts";
import { table } from "./harness/table.ts";
import { SUITES } from "./suites.ts";

const args = process.argv.slice(2);

try {
  if (args.join(" ") === "--publish") publish();
  else await run(args.length > 0 ? args : Object.keys(SUITES));
} catch (error) {
  if (!(error instanceof Failure)) throw error;
  console.error(`error: ${error.message}`);
  process.exitCode = 1;
}

async function run(names: string[]): Promise<void> {
  const unknown = names.find((name) => !Object.hasOwn(SUITES, name));
  if (unknown !== undefined) {
    const known = Object.keys(SUITES).join(", ");
    throw new Failure(`${unknown} is not a suite. Give --publish alone, or any of: ${known}`);
  }
  for (const [name, suite] of Object.entries(SUITES)) {
    if (!names.includes(name)) continue;
    console.log(`\n## ${name}\n`);
    const results = await Array.fromAsync(suite());
    console.log(table(results));
    save(name, results);
  }
}
