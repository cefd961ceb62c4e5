"""The `arena train` commands that learn by playing: `fsm` and `tactician`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from arena.cli import options
from arena.cli.app import train
from arena.errors import DataError
from arena.outputs import Kind, claim, write_output


@train.command("fsm")
def train_fsm(
    out: Annotated[Path, typer.Option(help="The machine to write.", dir_okay=False)] = Path("fsm.json"),
    generations: Annotated[int, typer.Option(min=1, max=100_000)] = 120,
    population: Annotated[int, typer.Option(min=3, max=1000, help="Machines; all play all.")] = 18,
    states: Annotated[int, typer.Option(min=1, max=26)] = 3,
    sparring: Annotated[
        int, typer.Option(min=0, help="Games against random for each machine, each generation.")
    ] = 16,
    games: Annotated[int, typer.Option(min=0, help="Games of each trial of the winner; 0 for none.")] = 1000,
    teams: options.TeamsOption = "presets",
    map_choice: options.MapOption = "classic",
    data: options.Data = None,
    ruleset: options.Ruleset = "arena",
    seed: options.Seed = 0,
    force: options.Force = False,
    as_json: options.AsJson = False,
) -> None:
    """Evolve a finite-state machine. A fitness plot and a state diagram are written beside it, as HTML."""
    from arena.ai.fsm import save_machine
    from arena.content.maps import resolve_map
    from arena.content.rules import load_rules
    from arena.training import fsm

    report = Path(f"{out}.html")
    claim(out, Kind.FSM, force)
    claim(report, Kind.REPORT, force)
    walls, rules = resolve_map(map_choice), load_rules(data, ruleset=ruleset)
    with options.progress_bar("Evolving", generations) as advance:
        evolved = fsm.train(
            fsm.Settings(generations, population, states, sparring, games, teams, walls, seed, rules),
            lambda _: advance(1),
        )
    save_machine(out, evolved.winner)
    write_output(report, fsm.write_report(evolved))
    if as_json:
        trials = {name: tally.to_json() for name, tally in evolved.trials.items()}
        print(json.dumps({"machine": str(out), "report": str(report), "trials": trials}))
        return
    for name, tally in evolved.trials.items():
        print(f"Against {name}: {tally}")
    print(f"Report: {report}\nTry it: arena match fsm:machine={out} random")


@train.command("tactician")
def train_tactician(
    out: Annotated[Path, typer.Option(help="The weights to write.", dir_okay=False)] = Path("tactician.json"),
    start: Annotated[
        Path | None, typer.Option(help="Weights to start from. [default: the shipped ones]")
    ] = None,
    by_hand: Annotated[
        bool, typer.Option("--by-hand", help="Start from the weights before any tuning.")
    ] = False,
    games: Annotated[int, typer.Option(min=2, max=10**9, help="Games of self-play.")] = 20_000,
    teams: options.TeamsOption = "presets",
    map_choice: options.MapOption = "classic",
    data: options.Data = None,
    ruleset: options.Ruleset = "arena",
    seed: options.Seed = 0,
    workers: options.Workers = None,
    force: options.Force = False,
) -> None:
    """Tune the tactician's weights by self-play. They are saved every 1,000 games."""
    from arena.ai.tactician.weights import Weights, load_weights
    from arena.content.rules import load_rules
    from arena.league.conditions import Conditions
    from arena.training import tactician

    if by_hand and start:
        raise DataError("give --start or --by-hand, not both")
    claim(out, Kind.TACTICIAN, force)
    first = last = Weights() if by_hand else load_weights(start)
    conditions = Conditions.of(teams, load_rules(data, ruleset=ruleset), map_choice)
    played = 0
    with options.progress_bar("Self-play", games) as advance:
        for now_played, last in tactician.tune(first, tactician.Settings(games, conditions, seed, workers)):
            last.save(out)
            advance(now_played - played)
            played = now_played
    for name, value in last:
        print(f"{name:<13}{getattr(first, name):>9.5g} -> {value:.5g}")
    print(f"Try it: arena match tactician:weights={out} tactician --games 1000")
