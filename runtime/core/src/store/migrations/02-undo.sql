-- `author` tells clients apart, as KIND:NAME, or is `owner`. `reversal` is JSON.
CREATE TABLE undo (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    time_ms INTEGER NOT NULL,
    author TEXT NOT NULL,
    label TEXT NOT NULL,
    reversal TEXT NOT NULL
) STRICT;

ALTER TABLE activity ADD COLUMN irreversible INTEGER NOT NULL DEFAULT 0;
