-- Ids are never reused, so a link or an undo entry cannot come to mean something else.
CREATE TABLE bundles (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    parent INTEGER REFERENCES bundles,
    name TEXT NOT NULL COLLATE NOCASE
) STRICT;

CREATE UNIQUE INDEX bundles_by_name ON bundles (ifnull(parent, 0), name);

-- `file` is a name in the library's `files` folder. `shows` and `tags` are JSON.
CREATE TABLE items (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    kind TEXT NOT NULL,
    file TEXT NOT NULL UNIQUE,
    size INTEGER NOT NULL,
    created_ms INTEGER NOT NULL,
    device TEXT,
    shows TEXT NOT NULL,
    tags TEXT NOT NULL,
    bundle INTEGER REFERENCES bundles
) STRICT;

CREATE INDEX items_by_bundle ON items (bundle);
CREATE INDEX items_by_size ON items (size);

CREATE TABLE needs (
    item INTEGER NOT NULL REFERENCES items ON DELETE CASCADE,
    needed INTEGER NOT NULL REFERENCES items ON DELETE CASCADE,
    PRIMARY KEY (item, needed)
) STRICT;

CREATE INDEX needs_by_needed ON needs (needed);

-- A row's id is its item's. Short prefixes match the most words, so they have indexes of their own.
CREATE VIRTUAL TABLE words USING fts5 (name, tags, app, text, tokenize = 'unicode61 remove_diacritics 2', prefix = '1 2 3 4 5 6');
