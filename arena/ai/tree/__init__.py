"""Decision trees: the search over a turn's actions, and the learned `cart`."""
