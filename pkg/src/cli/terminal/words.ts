/** "1 event", "1,200 events". */
export function count(number: number, noun: string): string {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

/** An RFC 3339 time, to the second. */
export function moment(time: string | null): string | null {
  return time?.replace(/\.\d+/, "") ?? null;
}

const UNITS = [
  ["d", 86_400],
  ["h", 3600],
  ["m", 60],
] as const;

/** "5m ago", by the Worker's clock. */
export function ago(time: string | null, now: string): string | null {
  if (time === null) return null;
  const seconds = Math.max(0, (Date.parse(now) - Date.parse(time)) / 1000);
  const [unit, length] = UNITS.find(([, length]) => seconds >= 2 * length) ?? ["s", 1];
  return `${Math.floor(seconds / length)}${unit} ago`;
}
