-- `hash` is SHA-256 over the previous event's hash and `body`.
CREATE TABLE events (
    seq    INTEGER PRIMARY KEY,
    stream TEXT NOT NULL,
    body   TEXT NOT NULL,
    hash   BLOB NOT NULL
) STRICT;
CREATE INDEX events_by_stream ON events (stream);
CREATE TRIGGER events_never_change BEFORE UPDATE ON events BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;
CREATE TRIGGER events_never_go BEFORE DELETE ON events BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;

-- `fingerprint` is SHA-256 over `body` and finds a text that is already stored. Events hold SHA-256 over
-- `salt` and `fingerprint`. Erasing deletes the row, and its id is never used again.
CREATE TABLE texts (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    fingerprint BLOB NOT NULL UNIQUE,
    salt        BLOB NOT NULL,
    body        TEXT NOT NULL
) STRICT;

-- See `environment.rs`. It is no part of the log.
CREATE TABLE environment (
    name  TEXT PRIMARY KEY,
    value TEXT NOT NULL
) STRICT;
