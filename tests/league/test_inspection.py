import json

import pytest

QUICK = ("--games", 8, "--time-limit", 60, "--load-limit", 120)


def verdicts(checked):
    return {name: check["passed"] for name, check in json.loads(checked.out)["checks"].items()}


@pytest.mark.slow
def test_a_sound_bot_passes(run, write_bot):
    checked = run("check", write_bot("sound"), *QUICK)
    assert checked.status == 0
    assert [line.split()[1] for line in checked.out.splitlines()[:3]] == ["ok"] * 3
    assert "Against greedy" in checked.out


@pytest.mark.slow
def test_chance_without_a_seed_fails_repeatability(run, write_bot):
    checked = run(
        "check",
        write_bot("wild", "return random.SystemRandom().choice(view.legal_actions())"),
        *QUICK,
        "--json",
    )
    assert (checked.status, verdicts(checked)) == (
        1,
        {"legality": True, "speed": True, "repeatability": False},
    )


def test_a_bot_that_forgets_it_may_have_no_move_fails_legality(run, write_bot):
    checked = run(
        "check", write_bot("naive", "return [a for a in view.legal_actions() if a.type == 'move'][0]"), *QUICK
    )
    assert checked.status == 1
    assert "legality       FAILED crash in turn" in checked.out
    assert "IndexError" in checked.out


@pytest.mark.slow
def test_a_slow_bot_fails_speed(run, write_bot):
    checked = run("check", write_bot("slow", "time.sleep(60)"), "--time-limit", 0.1, "--json")
    assert (checked.status, verdicts(checked)["speed"]) == (1, False)
