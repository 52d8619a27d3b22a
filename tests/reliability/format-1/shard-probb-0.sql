-- 7bdc6c12576efe4a9193eb41267e4e244f0a6088fe7a30c83fa182c53aaf702f.sqlite
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO meta VALUES ('address', '{"shard":{"source":"probb","index":0}}');
INSERT INTO meta VALUES ('format', '1');
INSERT INTO meta VALUES ('ledger', '{"shards":2,"last_seq":1796083201558000,"accepted":6,"duplicates":0,"events":{"pending":1,"delivered":4,"dead":0,"filtered":0,"erased":1},"dead_purged":0,"lanes":{"app":{"deliveries":{"pending":0,"delivered":4,"dead":0,"filtered":0,"erased":0},"breaker":{"closed":{"failing":[],"window":null}},"last_success_at":1796083201579,"last_failure":null},"audit":{"deliveries":{"pending":1,"delivered":1,"dead":0,"filtered":0,"erased":0},"breaker":{"closed":{"failing":[],"window":null}},"last_success_at":1796083201138,"last_failure":null}},"pauses":{"version":1,"destinations":{"audit":{"since":1796083201464,"before":0}}},"secrets":{"PROBB_SECRET":1796083201492},"notices":{},"traffic":[[1796083200000,6,5,0]],"retention":{"bodies":604800000,"keys":3024000000},"bodies_swept_to":0,"keys_swept_to":0,"orders":0,"tidy_at":1798675201436}');
CREATE TABLE events (
  -- The arrival time in ms, times 1000, plus a tie-break. It doubles as the index on time.
  seq INTEGER PRIMARY KEY,
  -- The hash of source and dedupe key.
  id TEXT NOT NULL UNIQUE,
  event_id TEXT,
  -- Whether `id` is the hash of `event_id`, which then needs no index of its own.
  keyed_by_event_id INTEGER NOT NULL,
  type TEXT,
  subject TEXT,
  state TEXT NOT NULL CHECK (state IN ('pending', 'delivered', 'dead', 'filtered', 'erased')),
  -- Set only on rows that the purge has passed and must come back to.
  review_at INTEGER,
  -- JSON: the headers, and each destination's state and attempts.
  record TEXT NOT NULL,
  -- NULL once purged or erased, and for a body in `chunks`.
  body BLOB
);
INSERT INTO events VALUES (1796083200961000, 'b3e0513e71bb5fde1b6d6645ffabc695', 'delivered', 1, 'report.completed', 'delivered', 'delivered', NULL, '{"kind":"ordinary","via":"webhook","provenance":{"headers":[["content-type","application/json"]],"id_headers":[["webhook-id","delivered"]],"query":null,"secret":"PROBB_SECRET"},"size":116,"has_body":true,"erased":false,"settled_at":1796083201005,"deliveries":[{"destination":"app","state":"delivered","due":1796083200961,"queued_at":1796083200961,"attempts":1,"failures":0,"failing_since":null,"new_id":null,"started_at":null,"history":[{"number":1,"at":1796083200961,"duration":44,"outcome":{"status":200}}]}]}', CAST('{"id":"delivered","type":"report.completed","occurredAt":"2026-12-01T00:00:00.000Z","data":{"reportId":"delivered"}}' AS BLOB));
INSERT INTO events VALUES (1796083201101000, '23688e80b93796fe7b020af787754cd4', 'gated', 1, 'audit.logged', 'gated', 'delivered', NULL, '{"kind":"ordinary","via":"webhook","provenance":{"headers":[["content-type","application/json"]],"id_headers":[["webhook-id","gated"]],"query":null,"secret":"PROBB_SECRET"},"size":104,"has_body":true,"erased":false,"settled_at":1796083201138,"deliveries":[{"destination":"audit","state":"delivered","due":1796083201101,"queued_at":1796083201101,"attempts":1,"failures":0,"failing_since":null,"new_id":null,"started_at":null,"history":[{"number":1,"at":1796083201122,"duration":16,"outcome":{"status":200}}]}]}', CAST('{"id":"gated","type":"audit.logged","occurredAt":"2026-12-01T00:00:00.000Z","data":{"reportId":"gated"}}' AS BLOB));
INSERT INTO events VALUES (1796083201330000, 'd05701faff2e7af53f471e370ceb4b2d', 'erased', 1, 'report.completed', 'erased', 'erased', NULL, '{"kind":"ordinary","via":"webhook","provenance":{"headers":[],"id_headers":[],"query":null,"secret":null},"size":110,"has_body":false,"erased":true,"settled_at":1796083201436,"deliveries":[{"destination":"app","state":"delivered","due":1796083201330,"queued_at":1796083201330,"attempts":1,"failures":0,"failing_since":null,"new_id":null,"started_at":null,"history":[{"number":1,"at":1796083201330,"duration":25,"outcome":{"status":200}}]}]}', NULL);
INSERT INTO events VALUES (1796083201492000, 'e3095d4a205677cd447c3de2a63a132b', 'paused', 1, 'audit.logged', 'paused', 'pending', NULL, '{"kind":"ordinary","via":"webhook","provenance":{"headers":[["content-type","application/json"]],"id_headers":[["webhook-id","paused"]],"query":null,"secret":"PROBB_SECRET"},"size":106,"has_body":true,"erased":false,"settled_at":null,"deliveries":[{"destination":"audit","state":"pending","due":1796083201492,"queued_at":1796083201464,"attempts":0,"failures":0,"failing_since":null,"new_id":null,"started_at":null,"history":[]}]}', CAST('{"id":"paused","type":"audit.logged","occurredAt":"2026-12-01T00:00:00.000Z","data":{"reportId":"paused"}}' AS BLOB));
INSERT INTO events VALUES (1796083201554000, 'bc7539164d81aea1d872e3e54362e268', 'from-feed', 1, 'report.completed', 'from-feed', 'delivered', NULL, '{"kind":"ordinary","via":"feed","provenance":{"headers":[["content-type","application/json"]],"id_headers":[],"query":null,"secret":null},"size":116,"has_body":true,"erased":false,"settled_at":1796083201566,"deliveries":[{"destination":"app","state":"delivered","due":1796083201554,"queued_at":1796083201554,"attempts":1,"failures":0,"failing_since":null,"new_id":null,"started_at":null,"history":[{"number":1,"at":1796083201554,"duration":12,"outcome":{"status":200}}]}]}', CAST('{"id":"from-feed","type":"report.completed","occurredAt":"2026-12-01T00:00:00.000Z","data":{"reportId":"from-feed"}}' AS BLOB));
INSERT INTO events VALUES (1796083201558000, 'e2099d9037c9514c13c36c98ced8b350', 'tombstone', 0, 'report.completed', NULL, 'delivered', NULL, '{"kind":{"tombstone":"e2099d908d2bbf814c0706d7457d0d1c"},"via":"feed","provenance":{"headers":[["content-type","application/json"]],"id_headers":[],"query":null,"secret":null},"size":101,"has_body":true,"erased":false,"settled_at":1796083201579,"deliveries":[{"destination":"app","state":"delivered","due":1796083201558,"queued_at":1796083201558,"attempts":1,"failures":0,"failing_since":null,"new_id":null,"started_at":null,"history":[{"number":1,"at":1796083201558,"duration":21,"outcome":{"status":200}}]}]}', CAST('{"id":"tombstone","occurredAt":"2026-12-01T00:00:00.000Z","tombstone":true,"type":"report.completed"}' AS BLOB));
CREATE INDEX events_by_event_id ON events (event_id) WHERE keyed_by_event_id = 0 AND event_id IS NOT NULL;
CREATE INDEX events_by_type ON events (type) WHERE type IS NOT NULL;
CREATE INDEX events_by_subject ON events (subject) WHERE subject IS NOT NULL;
CREATE INDEX events_by_state ON events (state) WHERE state <> 'delivered';
CREATE INDEX events_to_review ON events (review_at) WHERE review_at IS NOT NULL;
CREATE TABLE outbox (
  destination TEXT NOT NULL,
  due INTEGER NOT NULL,
  seq INTEGER NOT NULL,
  PRIMARY KEY (destination, due, seq)
) WITHOUT ROWID;
INSERT INTO outbox VALUES ('audit', 1796083201492, 1796083201492000);
CREATE TABLE chunks (
  seq INTEGER NOT NULL,
  part INTEGER NOT NULL,
  bytes BLOB NOT NULL,
  PRIMARY KEY (seq, part)
);
CREATE TABLE suppressions (subject TEXT PRIMARY KEY, until INTEGER NOT NULL) WITHOUT ROWID;
INSERT INTO suppressions VALUES ('erased', 1799107201436);
CREATE TABLE orders (id TEXT PRIMARY KEY, job TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE progress (
  job TEXT PRIMARY KEY,
  progress TEXT NOT NULL,
  until INTEGER NOT NULL
) WITHOUT ROWID;
INSERT INTO progress VALUES ('erasure_b67f3f46e2c54223a4f9b74567e35296', '{"cursor":1796083201330000,"count":1,"done":true}', 1798675201436);
