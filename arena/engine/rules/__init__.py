"""The rulebook, a chapter to a file, as kernels."""

# Raise it with any change by which equal data, seeds and actions give another battle.
RULES_VERSION = 1
