import { createHash } from "node:crypto";
import { globSync, readFileSync, rmSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join, relative, resolve } from "node:path";
import lockfile from "../../package-lock.json" with { type: "json" };
import { localCrates } from "../setup/cargo.ts";
import { provideRust, provideWasmBindgen, RUST_VERSION, WASM_TARGET } from "../setup/rust.ts";
import { announce, Failure, run } from "../setup/shell.mjs";
import { cachedDirectory } from "./cache.ts";
import { type Files, readFiles, writeFiles } from "./files.ts";
import { presetsModule } from "./presets-module.ts";

interface WasmModule {
  crate: string;
  directory: string;
  bindgenFlags: string[];
  /** Without these, wasm-opt is not run. */
  wasmOptFlags?: string[];
  /** Writes the modules that the bindings import from beside them. */
  neighbours?: () => Files;
}

const WASM_MODULES = {
  library: {
    crate: "hookward-wasm",
    directory: "crates/wasm",
    bindgenFlags: [],
    wasmOptFlags: [
      // A second round finds more.
      ...["-Os", "-Os"],
      "--strip-producers",
      // Like functions compress better when they stay whole and lie together.
      "--one-caller-inline-max-function-size=30",
      "--reorder-functions-by-name",
    ],
    neighbours: () => new Map([["presets.js", presetsModule()]]),
  },
  worker: {
    crate: "hookward-worker",
    directory: ".",
    // Lets the entry replace an instance that has panicked.
    bindgenFlags: ["--experimental-reset-state-function", "--force-enable-abort-handler"],
    // Dropping the functions' names saves 130 KB gzipped, and putting like functions together 35.
    // Optimising saves about 3% of an event's time. rustc's own level 3 is slower, and far larger.
    wasmOptFlags: ["--enable-exception-handling", "-O3", "--reorder-functions-by-name"],
  },
  check: {
    crate: "hookward-check",
    directory: "crates/check",
    bindgenFlags: [],
  },
} satisfies Record<string, WasmModule>;

type WasmName = keyof typeof WASM_MODULES;

// Without the last flag the glue holds a `new URL("….wasm")`, which bundlers try to follow.
const BINDGEN_FLAGS = ["--target", "web", "--omit-default-module-path"];

const NOT_COMPILED =
  /^src\/js\/|(^|\/)(tests|benches|examples|fuzz|target|cloud|simulation|testing)\/|\/tests\.rs$|\.md$/;

export function buildAllWasm(): void {
  for (const name of Object.keys(WASM_MODULES)) buildWasm(name as WasmName);
}

/** Fills build/wasm/<name>, from the cache when any clone has built the same inputs before. */
export function buildWasm(name: WasmName): void {
  const module: WasmModule = WASM_MODULES[name];
  const key = fingerprint(module);
  const built = cachedDirectory(`${name}-${key}`, (output) => {
    generateBindings(name, module, compile(module), output);
    if (fingerprint(module) !== key) throw new Failure("The source changed during the build.");
  });
  writeFiles(
    join("build/wasm", name),
    new Map([...readFiles(built), ...(module.neighbours?.() ?? [])]),
  );
}

function inputFiles({ directory }: WasmModule): string[] {
  const crates = localCrates(directory).map((crate) => (crate === "." ? "src" : crate));
  const patterns = crates.map((crate) => `${crate}/**`);
  return globSync(["Cargo.{toml,lock}", "build.rs", ".cargo/config.toml", ...patterns])
    .filter((path) => !NOT_COMPILED.test(path) && statSync(path).isFile())
    .sort();
}

function fingerprint(module: WasmModule): string {
  const binaryen = lockfile.packages["node_modules/binaryen"].version;
  const hash = createHash("sha256");
  hash.update(JSON.stringify([module, BINDGEN_FLAGS, RUST_VERSION, binaryen]));
  for (const path of inputFiles(module)) {
    const contents = readFileSync(path);
    hash.update(`${path}\0${contents.length}\0`).update(contents);
  }
  return hash.digest("hex").slice(0, 32);
}

/** Returns the path of the compiled module. */
function compile(module: WasmModule): string {
  provideRust();
  announce(`Compiling ${module.crate} to wasm`);
  const targetDirectory = process.env.CARGO_TARGET_DIR ?? "target";
  const cargoHome = process.env.CARGO_HOME ?? join(homedir(), ".cargo");
  const remap = JSON.stringify([`--remap-path-prefix=${cargoHome}=/cargo`]);
  const args = [
    ...["build", "--locked", "--release", "--package", module.crate],
    ...["--target", WASM_TARGET, "--target-dir", targetDirectory],
    ...["--config", `target.${WASM_TARGET}.rustflags=${remap}`],
  ];
  // Either variable would replace the flags above and those of .cargo/config.toml.
  const env = { ...process.env, RUSTFLAGS: undefined, CARGO_ENCODED_RUSTFLAGS: undefined };
  run("cargo", args, { env });

  const stem = join(targetDirectory, WASM_TARGET, "release", module.crate.replaceAll("-", "_"));
  checkFingerprintCovers(module, `${stem}.d`);
  return `${stem}.wasm`;
}

/** A compiled file that the fingerprint misses would let the cache serve a stale build. */
function checkFingerprintCovers(module: WasmModule, depInfo: string): void {
  const inputs = inputFiles(module);
  const [, ...compiled] = readFileSync(depInfo, "utf8")
    .trim()
    .split(/(?<!\\) /);
  const missed = compiled
    .map((path) => relative(".", resolve(path.replaceAll("\\ ", " "))))
    .filter((path) => !path.startsWith("..") && !path.startsWith("target/"))
    .find((path) => !inputs.includes(path) && statSync(path).isFile());
  if (missed) {
    const script = basename(import.meta.filename);
    throw new Failure(`${module.crate} compiles ${missed}; add it to inputFiles() in ${script}.`);
  }
}

function generateBindings(name: string, module: WasmModule, wasm: string, output: string): void {
  provideWasmBindgen();
  announce(`Generating bindings for ${module.crate}`);
  const flags = [...BINDGEN_FLAGS, ...module.bindgenFlags];
  run("wasm-bindgen", [wasm, ...flags, "--out-name", name, "--out-dir", output]);

  const bound = join(output, `${name}_bg.wasm`);
  // It describes an instance's exports, whereas importing the file gives the module itself.
  rmSync(`${bound}.d.ts`);
  if (module.wasmOptFlags) {
    announce(`Optimising ${module.crate}`);
    run("wasm-opt", [bound, ...module.wasmOptFlags, "--output", bound]);
  }
}
