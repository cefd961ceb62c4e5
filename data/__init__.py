"""Abilities, roles, preset teams and trained weights."""
