"""Alembic runs this file, inside the transaction that `connect.transaction` opened."""

from alembic import context

from arena.server.store.schema import metadata

if hasattr(context, "config"):  # Not when something merely imports every module.
    context.configure(
        connection=context.config.attributes["connection"],
        target_metadata=metadata,
        version_table="arena_version",
        render_as_batch=True,
    )
    context.run_migrations()
