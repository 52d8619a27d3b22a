// The real Worker, on storage that refuses the first write to the outbox.
import { Inbox as RealInbox } from "./index.js";

export { default } from "./index.js";

let hasFailed = false;

export class Inbox extends RealInbox {
  constructor(state, env) {
    const { sql } = state.storage;
    const exec = sql.exec.bind(sql);
    sql.exec = (query, ...parameters) => {
      if (!hasFailed && /^\s*INSERT\b[\w\s]*\bINTO outbox\b/i.test(query)) {
        hasFailed = true;
        throw new Error("database or disk is full: SQLITE_FULL");
      }
      return exec(query, ...parameters);
    };
    super(state, env);
  }
}
