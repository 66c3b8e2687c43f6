-- A holder is a job or a run, named by the number of its first event.
DROP TABLE IF EXISTS holds;
CREATE TABLE holds (
    block  INTEGER NOT NULL, -- see `IdSet`
    holder INTEGER NOT NULL,
    mask   INTEGER NOT NULL,
    PRIMARY KEY (block, holder)
) STRICT, WITHOUT ROWID;
CREATE INDEX holds_by_holder ON holds (holder);

-- Holders that are finished and not erased.
DROP TABLE IF EXISTS holds_finished;
CREATE TABLE holds_finished (
    holder INTEGER PRIMARY KEY,
    at_ms  INTEGER NOT NULL,
    of_dsh INTEGER NOT NULL -- it follows DSH's settings, and not the store's own
) STRICT;
CREATE INDEX holds_finished_by_time ON holds_finished (of_dsh, at_ms);

-- The last event that these tables know of.
DROP TABLE IF EXISTS holds_position;
CREATE TABLE holds_position (seq INTEGER PRIMARY KEY) STRICT;
INSERT INTO holds_position VALUES (0);
