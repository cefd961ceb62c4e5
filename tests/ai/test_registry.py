import json

import pytest

import arena
from arena.ai.registry import AGENTS, LEVELS, make_builtin

BOT = """
class Bot:
    def __init__(self, seed, patience=1.5):
        self.seed, self.patience = seed, patience

    def act(self, view):
        return view.legal_actions()[0]
"""


@pytest.mark.parametrize("name", AGENTS)
def test_every_agent_keeps_the_contract(name):
    battle = arena.new_battle(2, "random")
    agent, twin = arena.make_agent(name, 1), arena.make_agent(name, 1)
    assert isinstance(agent, arena.Agent)
    while battle.turn < 12:
        view = battle.view(battle.team_to_act)
        before, action = view.to_bytes(), agent.act(view)
        assert action == twin.act(view) and view.to_bytes() == before
        battle.play(action)
    if hasattr(agent, "explain"):
        view = battle.view(battle.team_to_act)
        assert agent.explain(view).action in view.legal_actions()
        json.dumps(agent.explain(view).to_json(), allow_nan=False)
    with pytest.raises(arena.IllegalActionError):
        agent.act(battle.view(1 - battle.team_to_act))


def test_every_level_is_an_agent_and_they_rise():
    assert all(make_builtin(level.agent, level.settings) for level in LEVELS)
    assert [level.elo for level in LEVELS] == sorted({level.elo for level in LEVELS})


@pytest.mark.parametrize("name", [":Bot", ""])
def test_a_class_in_a_file_gets_its_seed_and_typed_options(tmp_path, name):
    (tmp_path / "bot.py").write_text(BOT)
    agent = arena.make_agent(f"{tmp_path / 'bot.py'}{name}:patience=3", seed=9)
    assert (agent.seed, agent.patience) == (9, 3.0)


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        ("tre", "did you mean tree"),
        ("tree:nodes=0", "nodes: Input should be greater"),
        ("tree:depth=2", "no option 'depth'; its options: nodes"),
        ("tree:100", "write options as tree:option=value"),
        ("absent.py:Bot", "no such file"),
        ("json:Bot", "has no class Bot"),
        ("json:JSONDecoder", "has no act"),
        ("mlp:weights=absent.safetensors", "No such file"),
    ],
)
def test_a_bad_name_or_option_says_what_is_wrong(spec, words):
    with pytest.raises(arena.ArenaError, match=words):
        arena.make_agent(spec)


@pytest.mark.parametrize(
    ("name", "settings"), [("bot.py:Bot", {}), ("mlp", {"weights": "x"}), ("tree", {"nodes": 10**9})]
)
def test_a_stranger_gets_only_shipped_agents_and_bounded_settings(name, settings):
    with pytest.raises(arena.DataError):
        make_builtin(name, settings)
