"""Terrain: regions, strongpoints and routes on any grid, and what Arena makes of them.

Grids are arrays indexed [x, y]. The methods follow "Building an OpenTTD AI (part 1)".
"""
