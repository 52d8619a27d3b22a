// npm run build [-- --wasm | --library | --worker | --cli]

import { buildCli } from "./build/cli.ts";
import { buildLibrary } from "./build/library.ts";
import { buildPackage } from "./build/package.ts";
import { buildAllWasm } from "./build/wasm.ts";
import { buildWorker } from "./build/worker.ts";
import { readFlags } from "./setup/flags.ts";

const flags = readFlags("wasm", "library", "worker", "cli");

if (Object.keys(flags).length === 0) await buildPackage();
if (flags.wasm) buildAllWasm();
if (flags.library) await buildLibrary();
if (flags.worker) await buildWorker();
if (flags.cli) await buildCli();
