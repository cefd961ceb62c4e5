"""Matches between agents, and their replays."""
