-- Other servers' tools that the owner has marked as only reading, each with the digest of its definition then.
CREATE TABLE read_marks (
    tool TEXT PRIMARY KEY,
    definition TEXT NOT NULL
) STRICT;
