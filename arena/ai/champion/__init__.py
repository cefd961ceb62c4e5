"""The strongest AI: a search across turns, judged by a value network that learned by self-play."""
