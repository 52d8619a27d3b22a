// npm run build [-- --wasm | --library | --worker | --cli]

import { buildCli } from "./build/cli.ts";
import { buildLibrary } from "./build/library.ts";
import { buildAllWasm } from "./build/wasm.ts";
import { buildWorker } from "./build/worker.ts";
import { readFlags } from "./setup/flags.ts";

const flags = readFlags("wasm", "library", "worker", "cli");
const everything = Object.keys(flags).length === 0;

if (flags.wasm) buildAllWasm();
if (flags.library || everything) await buildLibrary();
if (flags.worker || everything) await buildWorker();
if (flags.cli || everything) await buildCli();
