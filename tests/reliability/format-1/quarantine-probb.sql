-- 78632385fb76601c1f447d89360d898deaf1cbab3e8e2790d29a474d8fa8760f.sqlite
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO meta VALUES ('address', '{"quarantine":"probb"}');
INSERT INTO meta VALUES ('format', '1');
INSERT INTO meta VALUES ('usage', '{"requests":1,"bytes":120,"rate":{"since":1796083201733,"count":1}}');
CREATE TABLE requests (
  seq INTEGER PRIMARY KEY AUTOINCREMENT,
  received_at INTEGER NOT NULL,
  -- As the unverified body claims it. Empty for a request that no erasure applies to.
  subject TEXT,
  request TEXT NOT NULL,
  body BLOB NOT NULL
);
INSERT INTO requests VALUES (1, 1796083201733, 'quarantined', '{"id":"dd5aaf71-5ecc-4e74-86c0-964489fa3e92","received_at":1796083201731,"code":"signature_mismatch","headers":[["content-type","application/json"],["webhook-id","quarantined"],["webhook-signature","v1,Fe40+47evVcVEqZpqIq7ORzXcg5L1X99K6KUveHR/O0="],["webhook-timestamp","1796083200"]],"url":null}', CAST('{"id":"quarantined","type":"report.completed","occurredAt":"2026-12-01T00:00:00.000Z","data":{"reportId":"quarantined"}}' AS BLOB));
CREATE TABLE suppressions (subject TEXT PRIMARY KEY, until INTEGER NOT NULL) WITHOUT ROWID;
INSERT INTO suppressions VALUES ('erased', 1799107201439);
