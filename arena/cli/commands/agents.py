"""`arena agents`."""

import json

from arena.cli import options
from arena.cli.app import app


@app.command()
def agents(as_json: options.AsJson = False) -> None:
    """List the agents that can be called by name, with their options."""
    from arena.league.roster import roster

    listed = roster()
    if as_json:
        print(json.dumps({"agents": listed}))
        return
    for agent in listed:
        print(f"{agent['name']:<12} {agent['summary']}")
        if agent["options"]:
            print(
                " " * 12, "options:", ", ".join(f"{name}={value}" for name, value in agent["options"].items())
            )
    print("\nSet options as tree:nodes=500. Your own bot is file.py, file.py:Class or module:Class.")
