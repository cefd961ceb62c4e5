"""Networks, their weights, and the samples that they learn from."""
