"""Samples in bulk: a Parquet file with a named column for each thing in the view."""
