import { parseArgs } from "node:util";
import { Failure } from "./shell.mjs";

/** Reads a command's on/off flags, refusing any other argument. */
export function readFlags<Name extends string>(...names: Name[]): Partial<Record<Name, boolean>> {
  const options = Object.fromEntries(names.map((name) => [name, { type: "boolean" as const }]));
  try {
    return parseArgs({ options }).values as Partial<Record<Name, boolean>>;
  } catch (error) {
    const known = names.map((name) => `--${name}`).join(", ");
    throw new Failure(`${(error as Error).message}\nThis command takes: ${known}`);
  }
}
