declare module "*.wasm" {
  /** Compiled under workerd; bytes elsewhere. */
  const module: WebAssembly.Module;
  export default module;
}
