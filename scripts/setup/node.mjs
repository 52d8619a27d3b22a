import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { NPM_OVERRIDES } from "./packages.mjs";
import { Failure, run } from "./shell.mjs";
import { hasMicromamba, installFromCondaForge, provideTool } from "./tools.mjs";

export const NODE_MAJOR = 24;

const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);

/** Whether this Node runs both wrangler and TypeScript. */
export const isRecentNode = major >= NODE_MAJOR || (major === 22 && minor >= 19);

/** Returns the path of that version of Node; by default, one that is recent enough. */
export function installNode(version = String(NODE_MAJOR)) {
  try {
    const bin = provideTool(`node-${version}`, (prefix) => {
      if (hasMicromamba()) installFromCondaForge(prefix, [`nodejs=${version}`]);
      else installFromNpm(prefix, version);
    });
    return join(bin, "node");
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    throw new Failure(`${error.message}\nInstall Node ${version} from https://nodejs.org.`);
  }
}

/**
 * @param {string} prefix
 * @param {string} version
 */
function installFromNpm(prefix, version) {
  mkdirSync(prefix, { recursive: true });
  run("npm", ["install", "--prefix", prefix, ...NPM_OVERRIDES, `node@${version}`]);
  symlinkSync("node_modules/node/bin", join(prefix, "bin"));
}
