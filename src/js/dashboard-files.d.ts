declare module "hookward:dashboard" {
  /** The text of each of the dashboard's files, by name. */
  const files: Record<string, string>;
  export default files;
}
