import json

import pytest


def test_abilities_are_described_by_name_or_by_role(run_arena):
    assert "Deals 130% weapon damage" in run_arena("abilities", "Prowler")
    assert len(json.loads(run_arena("abilities", "ripper", "--json"))) == 8
    assert "did you mean prowler" in run_arena("abilities", "prowl", fails=True)


def test_a_preset_can_be_written_out_edited_and_checked(tmp_path, run_arena):
    team = run_arena("teams", "coven")
    (tmp_path / "mine.json").write_text(team)
    assert run_arena("teams", "mine.json") == team
    assert [line.split()[0] for line in run_arena("teams", "mine.json", "omen").splitlines()] == [
        "mine.json",
        "omen",
    ]
    (tmp_path / "mine.json").write_text(team.replace('"rank": 3', '"rank": 9', 1))
    assert "mine.json: units[" in run_arena("teams", "mine.json", fails=True)


def test_an_agent_explains_itself(run_arena):
    assert "offensiveMove" in run_arena("explain", "mlp", "--turn", 8)
    assert "best below" in run_arena("explain", "tree", "--tree")
    assert run_arena("cart", "--depth", 1).startswith("if ")


@pytest.mark.slow
def test_bench_reports_every_figure(run_arena):
    figures = json.loads(run_arena("bench", "--seconds", 0.01, "--json"))
    assert {"playouts", "tree", "a decision of mlp", "a battle"} <= set(figures)
