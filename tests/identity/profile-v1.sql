PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE daily_totals (
    pattern TEXT, stance TEXT, day TEXT, mentions INTEGER, weight REAL,
    PRIMARY KEY (pattern, stance, day)) WITHOUT ROWID;
INSERT INTO "daily_totals" VALUES('Angular','avoids','2026-06-01',1,1.5);
INSERT INTO "daily_totals" VALUES('Python','uses','2026-06-01',1,1.5);
INSERT INTO "daily_totals" VALUES('Rust','uses','2026-05-31',1,0.75);
CREATE TABLE detail_totals (
    pattern TEXT, stance TEXT, detail TEXT, mentions INTEGER,
    PRIMARY KEY (pattern, stance, detail)) WITHOUT ROWID;
INSERT INTO "detail_totals" VALUES('Python','uses','backends',1);
CREATE TABLE facts (name TEXT PRIMARY KEY, value) WITHOUT ROWID;
INSERT INTO "facts" VALUES('memories','2');
INSERT INTO "facts" VALUES('vocabulary','940762230dc09a868eb183a1d6e0cae013d2f135759e4f7cd3a4ed4d871c6fce');
CREATE TABLE learned_patterns (
    id INTEGER PRIMARY KEY, category TEXT, pattern TEXT, confidence REAL, frequency INTEGER, last_seen TEXT,
    created_at TEXT, stance TEXT, rival_group TEXT, evidence REAL, weeks INTEGER, UNIQUE (pattern, stance));
INSERT INTO "learned_patterns" VALUES(1,'frameworks','Angular',0.5167,1,'2026-06-01T12:00:00.000Z','2026-06-01T12:00:00.000Z','avoids','front end',1.5,1);
INSERT INTO "learned_patterns" VALUES(2,'languages','Python',0.5167,1,'2026-06-01T12:00:00.000Z','2026-06-01T12:00:00.000Z','uses','language',1.5,1);
INSERT INTO "learned_patterns" VALUES(4,'languages','Rust',0.4574,1,'2026-05-31T13:00:00.000Z','2026-05-31T13:00:00.000Z','uses','language',0.75,1);
CREATE TABLE memories (id INTEGER PRIMARY KEY AUTOINCREMENT, content TEXT NOT NULL, tags TEXT, created_at TEXT, source TEXT NOT NULL DEFAULT 'stated', key TEXT);
INSERT INTO "memories" VALUES(1,'Python for backends, never Angular','["preference"]','2026-06-01T12:00:00.000Z','stated',NULL);
INSERT INTO "memories" VALUES(2,'Ran cargo build',NULL,'2026-05-31T13:00:00.000Z','tool','075539d426ce8cbfec0625dffb6a38f3');
CREATE TABLE mentions (
    pattern TEXT, stance TEXT, ts TEXT, memory_id INTEGER, weight REAL, details TEXT,
    PRIMARY KEY (pattern, stance, ts, memory_id)) WITHOUT ROWID;
INSERT INTO "mentions" VALUES('Angular','avoids','2026-06-01T12:00:00.000Z',1,1.5,'');
INSERT INTO "mentions" VALUES('Python','uses','2026-06-01T12:00:00.000Z',1,1.5,'backends');
INSERT INTO "mentions" VALUES('Rust','uses','2026-05-31T13:00:00.000Z',2,0.75,'');
CREATE TABLE tombstones (key TEXT PRIMARY KEY) WITHOUT ROWID;
INSERT INTO "tombstones" VALUES('65f6f2a19024d469cf1e5ef1e3a33743');
CREATE UNIQUE INDEX memories_by_key ON memories (key) WHERE key IS NOT NULL;
CREATE INDEX mentions_by_memory ON mentions (memory_id);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('memories',3);
COMMIT;
