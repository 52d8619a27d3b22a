export { postgresInbox } from "./inbox/postgres.ts";
export { type SqliteDatabase, type SqliteInbox, sqliteInbox } from "./inbox/sqlite.ts";
export type { Inbox } from "./inbox/store.ts";
