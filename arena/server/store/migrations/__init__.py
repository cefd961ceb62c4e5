"""Alembic's scripts, which every start applies."""
