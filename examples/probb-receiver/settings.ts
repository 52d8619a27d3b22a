function required(name: string): string {
  const value = process.env[name]?.trim();
  if (!value) throw new Error(`Set ${name}`);
  return value;
}

export const settings = {
  secret: required("PROBB_SECRET"),
  apiUrl: required("PROBB_API_URL"),
  /** A key scoped to reports:read. */
  apiKey: required("PROBB_API_KEY"),
  database: process.env.DATABASE ?? "probb.db",
  port: Number(process.env.PORT ?? 3000),
  retryMs: Number(process.env.RETRY_MS ?? 60_000),
};
