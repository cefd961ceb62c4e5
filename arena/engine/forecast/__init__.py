"""What an action would do, over every way that the dice can fall."""
