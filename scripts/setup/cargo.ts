// Reads Cargo's files directly, so that a cached build needs no Rust.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "smol-toml";
import { Failure } from "./shell.mjs";

type Dependencies = Record<string, { path?: string; workspace?: boolean }>;

interface Manifest {
  dependencies?: Dependencies;
  "build-dependencies"?: Dependencies;
  target?: Record<string, { dependencies?: Dependencies }>;
}

interface WorkspaceManifest {
  workspace: { package: { "rust-version": string }; dependencies?: Dependencies };
}

function readToml<T>(path: string): T {
  return parse(readFileSync(path, "utf8")) as T;
}

export function minimumRustVersion(): string {
  return readToml<WorkspaceManifest>("Cargo.toml").workspace.package["rust-version"];
}

export function lockedVersion(crate: string): string {
  const lockfile = readToml<{ package: { name: string; version: string }[] }>("Cargo.lock");
  const locked = lockfile.package.find(({ name }) => name === crate);
  if (!locked) throw new Failure(`${crate} is not in Cargo.lock`);
  return locked.version;
}

/** The crate in `directory` and every crate of this workspace that is compiled into it. */
export function localCrates(directory: string): string[] {
  const { workspace } = readToml<WorkspaceManifest>("Cargo.toml");
  const manifest = readToml<Manifest>(join(directory, "Cargo.toml"));
  const tables = [
    manifest.dependencies,
    manifest["build-dependencies"],
    ...Object.values(manifest.target ?? {}).map((target) => target.dependencies),
  ];
  const direct = tables
    .flatMap((table) => Object.entries(table ?? {}))
    .flatMap(([name, { path, workspace: inherited }]) => {
      if (inherited) return workspace.dependencies?.[name]?.path ?? [];
      return path ? join(directory, path) : [];
    });
  return [...new Set([directory, ...direct.flatMap(localCrates)])];
}
