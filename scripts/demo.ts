// npm run demo [-- --keep]    --keep leaves the Worker and the origin running

import { buildLibrary } from "./build/library.ts";
import { buildWorker } from "./build/worker.ts";
import { readFlags } from "./setup/flags.ts";

const { keep = false } = readFlags("keep");

await buildLibrary();
await buildWorker();

// The demo imports the package, which exists only now.
const { runDemo } = await import("./demo/run.ts");
await runDemo({ keep });
