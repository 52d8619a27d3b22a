import { buildCli } from "./cli.ts";
import { buildLibrary } from "./library.ts";
import { buildWorker } from "./worker.ts";

/** Builds all of dist/. */
export async function buildPackage(): Promise<void> {
  await buildLibrary();
  await buildWorker();
  await buildCli();
}
