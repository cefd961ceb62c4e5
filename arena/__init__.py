"""Arena: a 3v3 turn-based tactics engine with pluggable AIs."""
