"""Running work in other processes: on all cores, on a cluster, or in isolation."""
