// Hooks that tie requests to components.

import { useEffect, useRef, useState } from "preact/hooks";
import type { Job } from "./types.ts";

interface Progress<T> {
  data?: T;
  error?: Error;
  busy: boolean;
}

export interface Action<T, A extends unknown[] = []> extends Progress<T> {
  run(...args: A): Promise<void>;
  reset(): void;
}

/** Runs `request` on demand. Only the latest run counts; earlier data stays until it succeeds. */
export function useAction<T, A extends unknown[] = []>(
  request: (...args: A) => Promise<T>,
): Action<T, A> {
  const [progress, setProgress] = useState<Progress<T>>({ busy: false });
  const runs = useRef(0);
  return {
    ...progress,
    async run(...args) {
      const run = ++runs.current;
      setProgress((before) => ({ ...before, busy: true }));
      const outcome = await request(...args).then(
        (data) => ({ data, error: undefined }),
        (error: Error) => ({ error }),
      );
      if (run === runs.current) setProgress((before) => ({ ...before, ...outcome, busy: false }));
    },
    reset() {
      runs.current++;
      setProgress({ busy: false });
    },
  };
}

/** Runs `request` when the component appears. Give the component a `key` to start afresh. */
export function useLoad<T>(request: () => Promise<T>): Action<T> {
  const action = useAction(request);
  useEffect(() => void action.run(), []);
  return action;
}

export interface Pages<T> extends Progress<T[]> {
  hasMore: boolean;
  more(): void;
  reload(): void;
}

/** A list that grows a page at a time. The first page's cursor is empty. */
export function usePages<T>(
  fetchPage: (cursor: string) => Promise<{ items: T[]; nextCursor: string | null }>,
): Pages<T> {
  const { data, error, busy, run } = useAction(async (earlier: T[], cursor: string) => {
    const { items, nextCursor } = await fetchPage(cursor);
    return { items: [...earlier, ...items], nextCursor };
  });
  const reload = () => void run([], "");
  useEffect(reload, []);
  return {
    data: data?.items,
    error,
    busy,
    hasMore: Boolean(data?.nextCursor),
    more: () => data?.nextCursor && run(data.items, data.nextCursor),
    reload,
  };
}

/**
 * Calls `tick` when `delay()` has passed since the last call, but never in a hidden tab: every
 * request is billed. A tab that is shown again catches up at once.
 */
export function useRepeat(tick: () => void, delay: () => number | undefined): void {
  const latest = useRef({ tick, delay });
  latest.current = { tick, delay };
  useEffect(() => {
    let last = Date.now();
    const check = () => {
      const wait = latest.current.delay();
      if (document.hidden || wait === undefined || Date.now() - last < wait) return;
      last = Date.now();
      latest.current.tick();
    };
    const timer = setInterval(check, 500);
    document.addEventListener("visibilitychange", check);
    return () => {
      clearInterval(timer);
      document.removeEventListener("visibilitychange", check);
    };
  }, []);
}

/** A wait that starts short and grows with the time since `start`, up to `longest`. */
export function backingOff(start: number, longest: number): number {
  return Math.min(Math.max((Date.now() - start) / 4, 900), longest);
}

/** Follows a job to its end, and then calls `onDone`. */
export function useJob<J extends Job>(
  started: J,
  fetchJob: (id: string) => Promise<J>,
  onDone: () => void,
): { job: J; error?: Error } {
  const [start] = useState(Date.now);
  const { data: job = started, error, busy, run } = useAction(fetchJob);
  useRepeat(
    () => job.id && run(job.id),
    () => (job.done || busy ? undefined : backingOff(start, 5000)),
  );
  useEffect(() => {
    if (job.done) onDone();
  }, [job.done]);
  return { job, error };
}
