"""Matches, contests and balance studies between agents, and their replays."""
