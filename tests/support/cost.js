import { existsSync, mkdtempSync, statfsSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Set by `npm run test:long`. */
export const LONG = Boolean(process.env.HOOKWARD_LONG);

/** The options of a test that is too slow for `npm test`, and runs in `npm run test:long`. */
export const LONG_ONLY = { skip: !LONG && "it runs in test:long" };

const MEMORY = "/dev/shm";
const ROOM_NEEDED = 4 * 2 ** 30;

/** A new directory for databases. No test cuts the power, so none needs to wait for a disk. */
export function makeStateDirectory(prefix) {
  const { bavail, bsize } = existsSync(MEMORY) ? statfsSync(MEMORY) : {};
  return mkdtempSync(join(bavail * bsize > ROOM_NEEDED ? MEMORY : tmpdir(), prefix));
}
