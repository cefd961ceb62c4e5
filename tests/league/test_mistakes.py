"""Why an agent played as it did, and what that cost."""

import json
import shutil
from pathlib import Path

import pytest

from arena.ai.learning.samples import read_samples
from arena.league.replay import Replay

STORED = Path(__file__).parents[1] / "stored"


def test_an_agent_that_passes_is_faulted_for_it_and_each_finding_leads_to_its_position(run, write_bot):
    idle = write_bot("idle", "return view.legal_actions()[-1]")
    found = run("mistakes", idle, "--games", 2, "--top", 5, "--workers", 1, "--out", "out", "--json").json
    losses = [one["loss"] for one in found["mistakes"]]
    assert len(losses) == 5 and losses == sorted(losses, reverse=True) and found["losses"] == 2
    assert [(one["name"], one["mistakes"] > 5) for one in found["by_ability"]] == [("end_turn", True)]
    assert found["by_behaviour"][0]["loss"] == pytest.approx(found["by_ability"][0]["loss"])

    for one, sample in zip(found["mistakes"], read_samples("out/mistakes.jsonl"), strict=True):
        view, _ = Replay.load(Path("out", one["replay"])).decision(one["step"])
        assert (view.key(), one["better"]) == (sample.view.key(), sample.action.to_json())
    assert Path("out/report.html").read_text("utf-8").count("<svg") == 5
    shown = run("mistakes", idle, "--games", 1, "--boards", 1).out
    assert "behaviour played" in shown and "runs/mistakes-1/game-00000.json --step" in shown.replace(
        "\\", "/"
    )


def test_a_bot_that_remembers_is_shown_its_own_earlier_views_and_no_others(run):
    Path("bot.py").write_text(
        "from arena.ai.agent import Explanation\n"
        "class Bot:\n"
        "    seen = ()\n"
        "    def act(self, view):\n"
        "        self.seen += (view.team,)\n"
        "    def explain(self, view):\n"
        "        return Explanation(view.legal_actions()[-1], str(list(self.seen)))\n"
    )
    replay = Replay.load(STORED / "replay-v1.json")
    teams = [replay.battle(step).team_to_act for step in range(41)]
    told = run("explain", "bot.py", STORED / "replay-v1.json", "--step", 40, "--json").json
    assert json.loads(told["summary"]) == [team for team in teams[:40] if team == teams[40]]
    assert told["played"] == replay.actions[40].to_json()


@pytest.mark.parametrize("agent", ["random", "tree", "fsm", "examples/first_bot.py"])
def test_any_agent_is_explained_at_a_step(run, agent):
    shutil.copytree(STORED.parents[1] / "examples", "examples")
    replay = Replay.load(STORED / "replay-v1.json")
    shown = run("explain", agent, STORED / "replay-v1.json", "--step", 30).out
    assert str(replay.decision(30)[0]) in shown and f"In the replay: {replay.actions[30]}" in shown


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("replay-v1.json", "--step", 9999), "step must be from 0 to"),
        (("replay-v1.json", "--ruleset", "arena"), "has its own rules"),
        (("replay-v1.json", "--turn", 99), "ends before turn 99"),
        (("position-v1.json", "--step", 1), "counts the actions of a replay"),
    ],
)
def test_a_step_that_is_not_there_is_refused(run, words, message):
    assert message in run("explain", "tree", STORED / words[0], *words[1:]).status
