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

-- Hardware serials that two phones were seen to share, each with the route whose phone has it for its id.
CREATE TABLE cloned_serials (
    serial TEXT PRIMARY KEY,
    place TEXT NOT NULL
) STRICT;

-- Phones that the owner connected over Wi-Fi.
CREATE TABLE wireless (
    device TEXT PRIMARY KEY,
    server TEXT NOT NULL,
    address TEXT NOT NULL,
    announced_as TEXT,
    hardware_serial TEXT,
    UNIQUE (server, address)
) STRICT;

-- An empty client, device or app means any.
CREATE TABLE rules (
    pack TEXT NOT NULL,
    tool TEXT NOT NULL,
    client TEXT NOT NULL,
    device TEXT NOT NULL,
    app TEXT NOT NULL,
    verdict TEXT NOT NULL,
    PRIMARY KEY (pack, tool, client, device, app)
) STRICT;

-- Blocked apps, and the allow-list.
CREATE TABLE apps (
    package TEXT PRIMARY KEY,
    blocked INTEGER NOT NULL
) STRICT;

-- Each version is JSON: its digest, source, time and manifest. A bundled pack has none.
CREATE TABLE packs (
    name TEXT PRIMARY KEY,
    publisher TEXT,
    enabled INTEGER NOT NULL,
    observes INTEGER NOT NULL,
    approved TEXT,
    waiting TEXT,
    previous TEXT
) STRICT;

-- A scope is `pack`, `device:ID` or `session:ID`.
CREATE TABLE state (
    pack TEXT NOT NULL,
    scope TEXT NOT NULL,
    key TEXT NOT NULL,
    value BLOB NOT NULL,
    PRIMARY KEY (pack, scope, key)
) STRICT;

CREATE INDEX state_by_scope ON state (scope);

-- Kept by the triggers below, so that checking a quota reads one row. An entry counts for 64 bytes more than it holds.
CREATE TABLE state_sizes (
    pack TEXT PRIMARY KEY,
    bytes INTEGER NOT NULL
) STRICT;

CREATE TRIGGER state_added AFTER INSERT ON state BEGIN
    INSERT INTO state_sizes VALUES (new.pack, 64 + octet_length(new.key) + length(new.value))
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;

CREATE TRIGGER state_removed AFTER DELETE ON state BEGIN
    UPDATE state_sizes SET bytes = bytes - 64 - octet_length(old.key) - length(old.value) WHERE pack = old.pack;
END;

-- The values are in the system's keychain, or in files of the home.
CREATE TABLE secrets (
    name TEXT PRIMARY KEY,
    app TEXT NOT NULL,
    in_keychain INTEGER NOT NULL
) STRICT;

CREATE TABLE tokens (
    client TEXT PRIMARY KEY,
    sha256 TEXT NOT NULL,
    created_ms INTEGER NOT NULL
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
    duration_ms INTEGER NOT NULL,
    irreversible INTEGER NOT NULL
) STRICT;

-- `author` tells clients apart, as KIND:NAME, or is `owner`. `reversal` is JSON.
CREATE TABLE undo (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    time_ms INTEGER NOT NULL,
    author TEXT NOT NULL,
    label TEXT NOT NULL,
    reversal TEXT NOT NULL
) STRICT;

-- Other servers' tools that the owner has marked as only reading, each with the digest of its definition then.
CREATE TABLE read_marks (
    tool TEXT PRIMARY KEY,
    definition TEXT NOT NULL
) STRICT;
