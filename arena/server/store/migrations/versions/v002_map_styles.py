"""Matches and invitations have a style of map."""

import sqlalchemy as sa
from alembic import op

revision = "002"
down_revision = "001"


def upgrade() -> None:
    for table in ("matches", "invites"):
        op.add_column(table, sa.Column("map", sa.Text(), nullable=False, server_default="classic"))
