"""The bots that take challenges, and whether someone in the queue will play a bot."""

import sqlalchemy as sa
from alembic import op

revision = "004"
down_revision = "003"


def upgrade() -> None:
    op.create_table(
        "listeners",
        sa.Column("user_id", sa.Text(), sa.ForeignKey("users.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("choice", sa.JSON()),
        sa.Column("node", sa.Text(), nullable=False),
    )
    op.add_column("queue", sa.Column("with_bots", sa.Boolean(), nullable=False, server_default=sa.false()))
