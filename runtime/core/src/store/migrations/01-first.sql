-- Single values: the write switch, and the number below which refs have been given out.
CREATE TABLE settings (
    name TEXT PRIMARY KEY,
    value INTEGER NOT NULL
) STRICT;

-- A device id, or * for every phone.
CREATE TABLE paused (
    device TEXT PRIMARY KEY
) STRICT;

CREATE TABLE device_names (
    device TEXT PRIMARY KEY,
    name TEXT NOT NULL UNIQUE
) STRICT;

CREATE TABLE rules (
    pack TEXT NOT NULL,
    tool TEXT NOT NULL,
    verdict TEXT NOT NULL,
    PRIMARY KEY (pack, tool)
) STRICT;

CREATE TABLE activity (
    id INTEGER PRIMARY KEY,
    time_ms INTEGER NOT NULL,
    client TEXT NOT NULL,
    tool TEXT NOT NULL,
    device TEXT,
    arguments TEXT NOT NULL,
    outcome TEXT NOT NULL,
    message TEXT,
    duration_ms INTEGER NOT NULL
) STRICT;
