"""The tables, and the little SQL in which SQLite and PostgreSQL differ."""

from dataclasses import dataclass

VERSION = 3

# `origin` is chat, watched, case (of an evaluation) or side (of a comparison).
# Editing a message or regenerating makes another version of a chat. In all of them, `version_of` is the first one's id.
CONVERSATION_COLUMNS_SINCE_2 = (
    "origin TEXT NOT NULL DEFAULT 'chat'",
    "project TEXT NOT NULL DEFAULT ''",
    "command TEXT NOT NULL DEFAULT ''",
    "version_of TEXT NOT NULL DEFAULT ''",
    "outcome TEXT NOT NULL DEFAULT ''",
    "created DOUBLE PRECISION NOT NULL DEFAULT 0",
)

TABLES_SINCE_1 = (
    f"""CREATE TABLE conversations (
        key TEXT PRIMARY KEY, owner TEXT NOT NULL, id TEXT NOT NULL, title TEXT NOT NULL,
        updated DOUBLE PRECISION NOT NULL, parent TEXT NOT NULL, parent_turn INTEGER NOT NULL,
        {", ".join(CONVERSATION_COLUMNS_SINCE_2)})""",
    """CREATE TABLE events (
        conversation TEXT NOT NULL REFERENCES conversations, turn INTEGER NOT NULL, seq INTEGER NOT NULL,
        kind TEXT NOT NULL, body TEXT NOT NULL, PRIMARY KEY (conversation, turn, seq))""",
    # Commands for a turn that another process runs.
    """CREATE TABLE commands (
        conversation TEXT NOT NULL, id TEXT NOT NULL, turn INTEGER NOT NULL, body TEXT NOT NULL,
        PRIMARY KEY (conversation, id))""",
    # When each person started a turn, for the hourly limit.
    """CREATE TABLE starts (
        owner TEXT NOT NULL, id TEXT NOT NULL, at DOUBLE PRECISION NOT NULL, PRIMARY KEY (owner, id))""",
)

TABLES_SINCE_2 = (
    "CREATE INDEX conversations_by_origin ON conversations (owner, origin, updated)",
    "CREATE INDEX conversations_by_project ON conversations (owner, origin, project, updated)",
    "CREATE INDEX conversations_by_outcome ON conversations (owner, origin, outcome, updated)",
    "CREATE INDEX conversations_by_version ON conversations (owner, version_of, updated)",
    # To SQLite, BYTEA is only a name: it stores bytes as they are in any column.
    "CREATE TABLE attachments (hash TEXT PRIMARY KEY, body BYTEA NOT NULL)",
    """CREATE TABLE attachment_uses (
        conversation TEXT NOT NULL, hash TEXT NOT NULL REFERENCES attachments, PRIMARY KEY (conversation, hash))""",
    "CREATE INDEX attachment_uses_by_hash ON attachment_uses (hash)",
    # When each step of a user's graph started, as an id that sorts among LangGraph's checkpoint ids. Forks cut there.
    """CREATE TABLE step_starts (
        conversation TEXT NOT NULL, turn INTEGER NOT NULL, step TEXT NOT NULL, moment TEXT NOT NULL,
        PRIMARY KEY (conversation, turn, step))""",
    """CREATE TABLE preferences (
        owner TEXT NOT NULL, name TEXT NOT NULL, value TEXT NOT NULL, PRIMARY KEY (owner, name))""",
    """CREATE TABLE evaluations (
        key TEXT PRIMARY KEY, owner TEXT NOT NULL, name TEXT NOT NULL,
        started DOUBLE PRECISION NOT NULL, body TEXT NOT NULL)""",
    "CREATE INDEX evaluations_by_owner ON evaluations (owner, started)",
    """CREATE TABLE evaluation_results (
        evaluation TEXT NOT NULL REFERENCES evaluations, number INTEGER NOT NULL, body TEXT NOT NULL,
        PRIMARY KEY (evaluation, number))""",
)

# A new database and an upgraded one both get these, so a new column of an older table is an ALTER TABLE here.
TABLES_SINCE_3: tuple[str, ...] = (
    "CREATE INDEX conversations_by_parent ON conversations (owner, parent)",
    "ALTER TABLE conversations ADD COLUMN labels TEXT NOT NULL DEFAULT ''",
    """CREATE TABLE marks (
        conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE, turn INTEGER NOT NULL,
        verdict TEXT NOT NULL, note TEXT NOT NULL, PRIMARY KEY (conversation, turn))""",
    """CREATE TABLE muted_findings (
        owner TEXT NOT NULL, project TEXT NOT NULL, kind TEXT NOT NULL, PRIMARY KEY (owner, project, kind))""",
)


def _summary_tables(numbered: str, kept_in_key_order: str) -> tuple[str, ...]:
    """Since format 3. All that they hold is made from the events; see `summaries`."""
    texts = "outcome labels path project findings question thread user_id failed_node error failure"
    return (
        f"""CREATE TABLE turn_summaries (
            number {numbered}, conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
            turn INTEGER NOT NULL, owner TEXT NOT NULL, stale INTEGER NOT NULL DEFAULT 1,
            started DOUBLE PRECISION, seconds DOUBLE PRECISION, dollars DOUBLE PRECISION, tokens INTEGER,
            {", ".join(f"{name} TEXT" for name in texts.split())}, figures BYTEA, UNIQUE (conversation, turn))""",
        "CREATE INDEX stale_summaries ON turn_summaries (owner, number) WHERE stale > 0",
        f"""CREATE TABLE turn_labels (
            owner TEXT NOT NULL, field TEXT NOT NULL, value TEXT NOT NULL, started DOUBLE PRECISION NOT NULL,
            summary BIGINT NOT NULL REFERENCES turn_summaries ON DELETE CASCADE,
            PRIMARY KEY (owner, field, value, started, summary)) {kept_in_key_order}""",
        "CREATE INDEX turn_labels_by_summary ON turn_labels (summary)",
        "CREATE TABLE summary_rules (rules TEXT PRIMARY KEY)",
    )


@dataclass(frozen=True)
class Dialect:
    search_tables: tuple[str, ...]  # `search` has a row for each conversation, with its words
    summary_tables: tuple[str, ...]
    matches: str  # FROM and WHERE, for the conversations that match one parameter: the query
    rare_matches: str  # the same, for a query that is unlikely to match
    newest_match_first: str
    word: str  # how a query writes a whole word
    prefix: str  # how it writes the start of a word
    both: str  # how it joins two words that must both be there
    floor: str  # of a number that is not negative
    joined_text: str  # a group's values, with spaces between
    before_deleting: tuple[str, ...]
    reclaim_space: tuple[str, ...]


_FTS5_MATCHES = """FROM search_index CROSS JOIN search ON number = search_index.rowid
                   CROSS JOIN conversations ON key = conversation WHERE search_index MATCH ?"""

SQLITE = Dialect(
    search_tables=(
        "CREATE TABLE search (number INTEGER PRIMARY KEY, conversation TEXT NOT NULL UNIQUE, words TEXT NOT NULL)",
        """CREATE VIRTUAL TABLE search_index USING fts5(
            words, content='', tokenize="ascii tokenchars ':'", detail=column, columnsize=0)""",
        """CREATE TRIGGER search_added AFTER INSERT ON search BEGIN
            INSERT INTO search_index (rowid, words) VALUES (new.number, new.words); END""",
        """CREATE TRIGGER search_removed AFTER DELETE ON search BEGIN
            INSERT INTO search_index (search_index, rowid, words) VALUES ('delete', old.number, old.words); END""",
    ),
    summary_tables=_summary_tables("INTEGER PRIMARY KEY AUTOINCREMENT", "WITHOUT ROWID"),
    matches=_FTS5_MATCHES,
    rare_matches=_FTS5_MATCHES,
    # A row is written anew whenever it changes. In this order FTS5 stops at the limit, and need not sort every match.
    newest_match_first="search_index.rowid DESC",
    word='"{}"',
    prefix='"{}"*',
    both=" AND ",
    floor="CAST({} AS INTEGER)",
    joined_text="group_concat({}, ' ')",
    before_deleting=(),
    reclaim_space=(
        "INSERT INTO search_index (search_index) VALUES ('optimize')",
        "VACUUM",
        "PRAGMA wal_checkpoint(TRUNCATE)",
    ),
)

POSTGRES = Dialect(
    search_tables=(
        """CREATE TABLE search (conversation TEXT PRIMARY KEY, words TEXT NOT NULL,
            vector TSVECTOR GENERATED ALWAYS AS (array_to_tsvector(string_to_array(words, ' '))) STORED)""",
        "CREATE INDEX search_index ON search USING gin (vector) WITH (fastupdate = off)",
    ),
    summary_tables=_summary_tables("BIGSERIAL PRIMARY KEY", ""),
    matches="FROM search JOIN conversations ON key = conversation WHERE vector @@ CAST(? AS tsquery)",
    # OFFSET 0 makes the planner use the index. It takes any prefix for a common one, and would try every conversation.
    rare_matches="""FROM (SELECT conversation FROM search WHERE vector @@ CAST(? AS tsquery) OFFSET 0) AS found
                    JOIN conversations ON key = conversation WHERE true""",
    newest_match_first="updated DESC",
    word="'{}'",
    prefix="'{}':*",
    both=" & ",
    floor="CAST(floor({}) AS BIGINT)",
    joined_text="string_agg(CAST({} AS TEXT), ' ')",
    # Otherwise an attachment could be deleted as unused just as another copy starts to use it.
    before_deleting=("LOCK TABLE attachments IN SHARE ROW EXCLUSIVE MODE",),
    reclaim_space=("VACUUM",),
)
