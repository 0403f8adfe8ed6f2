"""Receipts for repeated messages, probes for readiness, and what tells a slow replica from a dead one.

A replica of the first release can go on writing tasks beside this one.
"""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("tasks", sa.Column("session", sa.Integer))
    op.add_column("tasks", sa.Column("given_up", sa.Boolean, nullable=False, server_default=sa.false()))
    op.create_table(
        "receipts",
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("task", sa.Text, nullable=False),
        sa.Column("expires_at", sa.Double, nullable=False, index=True),
    )
    op.create_table(
        "probes",
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("expires_at", sa.Double, nullable=False),
        sa.Column("body", sa.LargeBinary, nullable=False),
    )
