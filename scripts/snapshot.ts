// npm run snapshot [-- --check]    records the package's public types; --check only compares

import { buildLibrary } from "./build/library.ts";
import { packTarball } from "./build/tarball.ts";
import { buildWorker } from "./build/worker.ts";
import { readFlags } from "./setup/flags.ts";
import { run } from "./setup/shell.mjs";

const flags = readFlags("check");

await buildLibrary();
await buildWorker();
packTarball();
run("node", ["tests/packaging/public-types/record.js", ...(flags.check ? ["--check"] : [])]);
