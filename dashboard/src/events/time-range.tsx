// The API takes instants; `datetime-local` inputs hold the user's wall-clock time.

import { MINUTE } from "../lib/format.ts";
import type { Params } from "../lib/route.ts";
import { type FormValues, Input } from "../ui/controls.tsx";

export function TimeRange({ since, until }: Params) {
  return (
    <>
      <Input label="From" name="since" type="datetime-local" value={wallClock(since)} />
      <Input label="Before" name="until" type="datetime-local" value={wallClock(until)} />
    </>
  );
}

/** A form's values, with those of its `TimeRange` as instants. */
export function withInstants(values: FormValues): FormValues {
  const instant = (time?: string) => time && (new Date(time).toJSON() ?? time);
  return { ...values, since: instant(values.since), until: instant(values.until) };
}

function wallClock(instant = ""): string | undefined {
  const date = new Date(instant);
  return new Date(date.getTime() - date.getTimezoneOffset() * MINUTE).toJSON()?.slice(0, 16);
}
