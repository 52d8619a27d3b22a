import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { NPM_OVERRIDES } from "./packages.mjs";
import { Failure, run } from "./shell.mjs";
import { hasMicromamba, installFromCondaForge, provideTool } from "./tools.mjs";

const NODE_MAJOR = 24;

const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);

/** Whether this Node runs both wrangler and TypeScript. */
export const isRecentNode = major >= NODE_MAJOR || (major === 22 && minor >= 19);

/** Returns the path of a Node that is recent enough. */
export function installNode() {
  try {
    const bin = provideTool(`node-${NODE_MAJOR}`, (prefix) => {
      if (hasMicromamba()) installFromCondaForge(prefix, [`nodejs=${NODE_MAJOR}`]);
      else installFromNpm(prefix);
    });
    return join(bin, "node");
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    throw new Failure(`${error.message}\nInstall Node ${NODE_MAJOR} from https://nodejs.org.`);
  }
}

/** @param {string} prefix */
function installFromNpm(prefix) {
  mkdirSync(prefix, { recursive: true });
  run("npm", ["install", "--prefix", prefix, ...NPM_OVERRIDES, `node@${NODE_MAJOR}`]);
  symlinkSync("node_modules/node/bin", join(prefix, "bin"));
}
