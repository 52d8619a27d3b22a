import { posix } from "node:path";
import manifest from "../../../package.json" with { type: "json" };

/** Every module that package.json exports, as users name it. */
export const SUBPATHS = Object.keys(manifest.exports)
  .filter((key) => !key.endsWith(".json"))
  .map((key) => posix.join(manifest.name, key));

/** Those that must load in every runtime. The Worker needs workerd. */
export const LIBRARY_SUBPATHS = SUBPATHS.filter((subpath) => subpath !== "hookward/worker");
