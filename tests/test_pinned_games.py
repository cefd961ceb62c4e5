"""Both games, action for action: classic as release 0.1.0 played it, and arena as it was last balanced."""

import hashlib
import json
from pathlib import Path

import pytest

import arena
from arena.engine.terrain.maps import make_map
from arena.league.match import play_battle

PINNED = {
    ruleset: json.loads((Path(__file__).parent / folder / f"{ruleset}-games.json").read_text("utf-8"))
    for ruleset, folder in (("classic", "stored"), ("arena", "pinned"))
}


def record_of(ruleset, agents, teams, style, seed):
    """A hash of every action of the game, and of the position that it ends in."""
    battle = arena.new_battle(seed, teams, arena.load_rules(ruleset=ruleset), make_map(style, seed))
    actions = [str(action) for action in play_battle(battle, [arena.make_agent(one, seed) for one in agents])]
    return hashlib.sha256(json.dumps([actions, battle.position()]).encode()).hexdigest()[:12]


@pytest.mark.parametrize(
    ("ruleset", "series"), [(ruleset, series) for ruleset in PINNED for series in PINNED[ruleset]["games"]]
)
def test_games_go_as_they_were_pinned(ruleset, series):
    seeds = range(len(series["records"]))
    played = [record_of(ruleset, series["agents"], series["teams"], series["map"], seed) for seed in seeds]
    assert played == series["records"]


def test_the_classic_rules_keep_the_digest_that_stored_files_know_them_by():
    assert arena.load_rules(ruleset="classic").digest == PINNED["classic"]["digest"]
