"""The training pipelines. Installed as `arena.training`, so siblings are imported relatively."""
