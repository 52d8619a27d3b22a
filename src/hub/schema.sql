-- Every source that has ever stored an event.
CREATE TABLE sources (
  name TEXT PRIMARY KEY,
  -- Fixed at first use, because another count would send a key to another shard.
  shards INTEGER NOT NULL
) WITHOUT ROWID;

-- The shards in use. A Worker cannot list its objects, so this is how they are found.
CREATE TABLE shards (
  source TEXT NOT NULL,
  shard INTEGER NOT NULL,
  PRIMARY KEY (source, shard)
) WITHOUT ROWID;
