"""Tournaments: who plays whom, the stored games, and the standings that follow from them."""
