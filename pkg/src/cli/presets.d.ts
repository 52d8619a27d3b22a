/** The core's presets by name, which the build reads from crates/verify/presets. */
declare module "hookward:presets" {
  const presets: Record<string, import("../scheme.ts").Scheme>;
  export default presets;
}
