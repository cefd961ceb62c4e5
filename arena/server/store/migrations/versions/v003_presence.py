"""Who is connected, when each user last was, and when an empty match is removed."""

import sqlalchemy as sa
from alembic import op

revision = "003"
down_revision = "002"


def upgrade() -> None:
    op.create_table(
        "presence",
        sa.Column("user_id", sa.Text(), primary_key=True),
        sa.Column("node", sa.Text(), primary_key=True),
    )
    # Both are null in the rows that are there already, so that none is swept for its age.
    for table, column in (("users", "seen_at"), ("matches", "expires_at")):
        op.add_column(table, sa.Column(column, sa.Double()))
        op.create_index(f"ix_{table}_{column}", table, [column])
