-- 05581c21f61a881f9f746d0a9dc85087aae57b72a5b23f4d830567a362e9289f.sqlite
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO meta VALUES ('address', '"hub"');
INSERT INTO meta VALUES ('alerts', '{"open":{"dead/probb":{"message":"Source probb has dead letters: 1","since":1796083201773}},"told":{"dead/probb":"Source probb has dead letters: 1"},"told_notices":{}}');
INSERT INTO meta VALUES ('format', '1');
INSERT INTO meta VALUES ('pauses', '{"version":1,"destinations":{"audit":{"since":1796083201464,"before":0}}}');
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
INSERT INTO jobs VALUES (1, 'erasure_b67f3f46e2c54223a4f9b74567e35296', 1796083201425, NULL, '{"job":{"id":"erasure_b67f3f46e2c54223a4f9b74567e35296","created_at":1796083201390,"source":"probb","task":{"erase":{"subject":"erased","suppress":true}}},"matched":1,"parts":[[{"shard":{"source":"probb","index":0}},{"cursor":1796083201330000,"count":1,"done":true}],[{"shard":{"source":"probb","index":1}},{"cursor":0,"count":0,"done":true}],[{"quarantine":"probb"},{"cursor":0,"count":0,"done":true}]],"finished_at":1796083201443}');
INSERT INTO jobs VALUES (2, 'pause_ad1e9763076642c7864f2021e1e13e78', 1796083201464, NULL, '{"job":{"id":"pause_ad1e9763076642c7864f2021e1e13e78","created_at":1796083201464,"source":null,"task":{"pause":{"version":1,"destinations":{"audit":{"since":1796083201464,"before":0}}}}},"matched":0,"parts":[[{"shard":{"source":"probb","index":0}},{"cursor":0,"count":0,"done":true}],[{"shard":{"source":"probb","index":1}},{"cursor":0,"count":0,"done":true}]],"finished_at":1796083201475}');
CREATE INDEX jobs_by_due ON jobs (due) WHERE due IS NOT NULL;
