-- 63adb2be61621a7314dc53b9ef94b55cf40fce518f1bb3d8b6dfa8c1c4514e53.sqlite
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO meta VALUES ('address', '{"source":"probb"}');
INSERT INTO meta VALUES ('feed', '{"query":"http://127.0.0.1:46109/api/v1/events?limit=100 86400000","cursor":"c41a5915-2a22-4c26-8f0c-3999f518b404+/&=","last_page":null,"is_rereading":false,"first_poll_at":1796083201787,"failures":0,"health":{"last_poll_at":1796083201787,"last_success_at":1796083201818,"next_poll_at":1796083801818,"error":null}}');
INSERT INTO meta VALUES ('format', '1');
CREATE TABLE expectations (subject TEXT PRIMARY KEY, due INTEGER NOT NULL) WITHOUT ROWID;
INSERT INTO expectations VALUES ('awaited', 1796085001915);
CREATE INDEX expectations_by_due ON expectations (due);
