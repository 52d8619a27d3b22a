-- 63adb2be61621a7314dc53b9ef94b55cf40fce518f1bb3d8b6dfa8c1c4514e53.sqlite
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO meta VALUES ('address', '{"source":"probb"}');
INSERT INTO meta VALUES ('feed', '{"query":"http://127.0.0.1:44003/api/v1/events?limit=100 86400000","cursor":"1557a142-4ae8-4b1f-b607-3bfed1f2eaaf+/&=","last_page":null,"is_rereading":false,"first_poll_at":1796083201529,"failures":0,"health":{"last_poll_at":1796083201529,"last_success_at":1796083201583,"next_poll_at":1796083801583,"error":null}}');
INSERT INTO meta VALUES ('format', '1');
CREATE TABLE expectations (subject TEXT PRIMARY KEY, due INTEGER NOT NULL) WITHOUT ROWID;
INSERT INTO expectations VALUES ('awaited', 1796085001711);
CREATE INDEX expectations_by_due ON expectations (due);
