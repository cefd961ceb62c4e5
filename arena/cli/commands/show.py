"""Commands that show things: the learned tree, the abilities, the teams and the rulesets."""

import json
from pathlib import Path
from typing import Annotated

import typer

from arena.cli import options
from arena.cli.app import app


@app.command()
def cart(
    weights: Annotated[Path | None, typer.Argument(help="[default: the shipped tree]")] = None,
    depth: Annotated[int, typer.Option(min=0, max=100, help="Levels to print.")] = 4,
) -> None:
    """Print a learned decision tree as rules."""
    from arena.ai.tree.cart import load_cart

    print(load_cart(weights).rules(depth))


@app.command()
def abilities(
    names: Annotated[list[str] | None, typer.Argument(help="Abilities or roles. [default: all]")] = None,
    rank: Annotated[int, typer.Option(min=1, max=5)] = 3,
    data: options.Data = None,
    ruleset: options.Ruleset = "arena",
    as_json: options.AsJson = False,
) -> None:
    """Describe abilities. With --data, this also checks a mod."""
    import arena
    from arena.checking import known

    rules = arena.load_rules(data, ruleset=ruleset)
    wanted = {known(name, rules.ability_ids + rules.role_ids, "ability or role") for name in names or ()}
    described = [arena.describe_ability(rules, name, rank) for name in rules.ability_ids]
    shown = [one for one in described if not wanted or wanted & {one["id"], one["role"]}]
    if as_json:
        print(json.dumps({one["id"]: one for one in shown}))
        return
    heading = "{name} ({role} {kind}, rank {rank}): {target}, range {range}, {energy} energy, {mana} mana"
    for ability in shown:
        print(f"{heading}, cooldown {{cooldown}}\n  {{text}}".format(**ability))
        for effect in ability["effects"]:
            print("  {name} ({school} {kind}): {text}".format(**effect))


@app.command()
def teams(
    given: Annotated[
        list[str] | None,
        typer.Argument(metavar="[TEAM]...", help="A preset to print as a file, or files to check."),
    ] = None,
    data: options.Data = None,
    ruleset: options.Ruleset = "arena",
) -> None:
    """List the preset teams, print one team, or check several."""
    from arena.content.rules import load_rules
    from arena.content.setups import resolve_teams

    rules = load_rules(data, ruleset=ruleset)
    chosen = {name: team for name in given or () if isinstance(team := resolve_teams(name, rules)[0], dict)}
    if len(given or ()) == len(chosen) == 1:
        print(json.dumps(*chosen.values(), indent=2))
        return
    width = max([12, *(len(name) + 2 for name in chosen)])
    for name, team in (chosen or rules.presets).items():
        roles = ", ".join(unit["role"] for unit in team["units"])
        print(f"{name:<{width}}{roles:<32}{team.get('summary', '')}".rstrip())


@app.command()
def rulesets(
    ruleset: Annotated[
        str | None, typer.Argument(help="A ruleset to print as a file, or a file to check.")
    ] = None,
) -> None:
    """List the rulesets with their rules, or print one."""
    from arena.content.rules import load_rules
    from arena.content.rulesets import SHIPPED, describe_ruleset, find_ruleset, read_ruleset

    if ruleset and (file := find_ruleset(ruleset)) in SHIPPED.values():
        print(file.read_text("utf-8"), end="")
        return
    for file in [find_ruleset(ruleset)] if ruleset else SHIPPED.values():
        described = describe_ruleset(load_rules(ruleset=file))
        print(f"{described['name']}: {read_ruleset(file).summary}".removesuffix(": "))
        for name, sentence in described["rules"].items():
            print(f"  {name.title()}: {sentence}")
