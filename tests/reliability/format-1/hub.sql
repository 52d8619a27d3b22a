-- 05581c21f61a881f9f746d0a9dc85087aae57b72a5b23f4d830567a362e9289f.sqlite
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO meta VALUES ('address', '"hub"');
INSERT INTO meta VALUES ('alerts', '{"open":{"dead/probb":{"message":"Source probb has dead letters: 1","since":1796083201961}},"told":{"dead/probb":"Source probb has dead letters: 1"},"told_notices":{}}');
INSERT INTO meta VALUES ('format', '1');
INSERT INTO meta VALUES ('pauses', '{"version":1,"destinations":{"audit":{"since":1796083201749,"before":0}}}');
CREATE TABLE sources (name TEXT PRIMARY KEY, record TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO sources VALUES ('probb', '{"shards":2,"dedupe_window":3024000000,"keying":"probb id null","keying_changed_at":null,"removed_at":null}');
CREATE TABLE shards (
  source TEXT NOT NULL,
  shard INTEGER NOT NULL,
  -- Whether it had something waiting or dead when the cron last came by.
  busy INTEGER NOT NULL DEFAULT 1,
  PRIMARY KEY (source, shard)
) WITHOUT ROWID;
INSERT INTO shards VALUES ('probb', 0, 1);
INSERT INTO shards VALUES ('probb', 1, 1);
CREATE TABLE jobs (
  seq INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  created_at INTEGER NOT NULL,
  -- When to work on it next. NULL once it is done.
  due INTEGER,
  run TEXT NOT NULL
);
INSERT INTO jobs VALUES (1, 'erasure_5401d1fabf53487d8679974a92923606', 1796083201718, NULL, '{"job":{"id":"erasure_5401d1fabf53487d8679974a92923606","created_at":1796083201706,"source":"probb","task":{"erase":{"subject":"erased","suppress":true}}},"matched":1,"parts":[[{"shard":{"source":"probb","index":0}},{"cursor":1796083201682000,"count":1,"done":true}],[{"shard":{"source":"probb","index":1}},{"cursor":0,"count":0,"done":true}],[{"quarantine":"probb"},{"cursor":0,"count":0,"done":true}]],"finished_at":1796083201730}');
INSERT INTO jobs VALUES (2, 'pause_9b36da4adf924f86b45b9bd5ecaf2e11', 1796083201749, NULL, '{"job":{"id":"pause_9b36da4adf924f86b45b9bd5ecaf2e11","created_at":1796083201749,"source":null,"task":{"pause":{"version":1,"destinations":{"audit":{"since":1796083201749,"before":0}}}}},"matched":0,"parts":[[{"shard":{"source":"probb","index":0}},{"cursor":0,"count":0,"done":true}],[{"shard":{"source":"probb","index":1}},{"cursor":0,"count":0,"done":true}]],"finished_at":1796083201755}');
CREATE INDEX jobs_by_due ON jobs (due) WHERE due IS NOT NULL;
