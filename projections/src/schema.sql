-- Every table here can be dropped and rebuilt from the log.
DROP TABLE IF EXISTS jobs;
CREATE TABLE jobs (
    first_seq INTEGER PRIMARY KEY,
    id        TEXT NOT NULL UNIQUE,
    source    TEXT NOT NULL,
    target    TEXT NOT NULL,
    phase     TEXT, -- see `jobs::Phase`; NULL once the job is finished
    job       BLOB NOT NULL -- `Job` as MessagePack, a quarter of the size of its JSON
) STRICT;
CREATE INDEX jobs_by_source ON jobs (source);
CREATE INDEX jobs_by_target ON jobs (target);
CREATE INDEX jobs_by_phase ON jobs (phase, target) WHERE phase IS NOT NULL;

DROP TABLE IF EXISTS answers;
CREATE TABLE answers (
    prompt   INTEGER PRIMARY KEY,
    seq      INTEGER NOT NULL,
    answer   TEXT NOT NULL,
    redacted INTEGER NOT NULL
) STRICT;

DROP TABLE IF EXISTS runs;
CREATE TABLE runs (
    first_seq INTEGER PRIMARY KEY,
    id        TEXT NOT NULL UNIQUE,
    client    TEXT NOT NULL,
    session   TEXT NOT NULL,
    active    INTEGER NOT NULL,
    run       TEXT NOT NULL
) STRICT;
CREATE INDEX runs_by_client ON runs (client);
CREATE INDEX runs_by_session ON runs (session);
CREATE INDEX active_runs ON runs (first_seq) WHERE active;

DROP TABLE IF EXISTS host_files;
CREATE TABLE host_files (
    host TEXT NOT NULL,
    path TEXT NOT NULL,
    PRIMARY KEY (host, path)
) STRICT;

DROP TABLE IF EXISTS open_setups;
CREATE TABLE open_setups (
    id    TEXT PRIMARY KEY,
    files TEXT NOT NULL
) STRICT;
