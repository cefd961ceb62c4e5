"""Balance studies: one agent plays itself many times, and the results are sorted by what the teams held."""
