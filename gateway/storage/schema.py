"""The tables as they are now. A change here needs a revision in migrations/versions, and a new REVISION.

Times are seconds since the epoch.
"""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    false,
)

REVISION = "0002"
VERSION_TABLE = "schema_version"

metadata = MetaData()

tasks = Table(
    "tasks",
    metadata,
    Column("id", Text, primary_key=True),
    Column("caller", Text, nullable=False),
    Column("ended", Boolean, nullable=False),
    Column("stop_requested", Boolean, nullable=False),
    # When the replica that runs it last said so, by the database's clock.
    Column("alive_at", Double, nullable=False),
    Column("expires_at", Double, nullable=False, index=True),
    # What the caller sent while it ran, one message a line.
    Column("inbox", Text, nullable=False),
    Column("body", LargeBinary, nullable=False),
    # The PostgreSQL process that its replica last spoke through.
    Column("session", Integer),
    # Whether it was ended by a reader who took its replica for dead.
    Column("given_up", Boolean, nullable=False, server_default=false()),
)

receipts = Table(
    "receipts",
    metadata,
    # A hash of a caller and a message.
    Column("key", Text, primary_key=True),
    Column("task", Text, nullable=False),
    Column("expires_at", Double, nullable=False, index=True),
)

# A row for each replica, which it writes to learn whether it can.
probes = Table(
    "probes",
    metadata,
    Column("key", Text, primary_key=True),
    Column("expires_at", Double, nullable=False),
    Column("body", LargeBinary, nullable=False),
)

conversations = Table(
    "conversations",
    metadata,
    # A hash of the caller and the name that the caller gave the conversation.
    Column("key", Text, primary_key=True),
    Column("expires_at", Double, nullable=False, index=True),
)

turns = Table(
    "turns",
    metadata,
    Column("id", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    Column("conversation", Text, ForeignKey("conversations.key", ondelete="CASCADE"), nullable=False, index=True),
    Column("body", LargeBinary, nullable=False),
)

contents = Table(
    "contents",
    metadata,
    Column("conversation", Text, ForeignKey("conversations.key", ondelete="CASCADE"), primary_key=True),
    Column("digest", Text, primary_key=True),
    Column("body", LargeBinary, nullable=False),
)

evidence = Table(
    "evidence",
    metadata,
    Column("key", Text, primary_key=True),
    Column("part", Text, primary_key=True),
    Column("expires_at", Double, nullable=False, index=True),
    Column("body", LargeBinary, nullable=False),
)

EXPIRING = (tasks, receipts, probes, conversations, evidence)
