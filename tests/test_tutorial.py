"""docs/tutorial.md, from first to last, with a browser for the person's part."""

import json
import re
import shlex

import pytest

from arena.ai.learning.samples import read_samples
from tests.browser import rig
from tests.browser.conftest import browser, expect, visit  # noqa: F401
from tests.test_docs import blocks


@pytest.mark.slow
def test_the_tutorial_goes_from_a_first_label_to_a_match_in_the_lobby(tmp_path, run_arena, visit, expect):  # noqa: F811
    pytest.importorskip("torch")
    (tmp_path / "scout.py").write_text(*blocks("tutorial", "python"))
    lines = [shlex.split(line)[1:] for block in blocks("tutorial", "sh") for line in block.splitlines()]
    generate, label, train, mistakes, relabel, coach, retrain, serve = lines

    def take_advice(words, total):
        with rig.running(tmp_path, *words, "--no-open") as site:
            page = visit(site.url).page
            page.wait_for_selector(".suggestions")
            page.keyboard.press("a")
            page.wait_for_selector(f'[data-total="{total}"]')

    run_arena(*generate)
    take_advice(label, 1)
    run_arena(*train)
    assert "health_lead" in (tmp_path / "scout.safetensors.html").read_text("utf-8")

    worst = re.search(r"^arena (explain .*)", run_arena(*mistakes), re.M)[1]
    explained = json.loads(run_arena(*shlex.split(worst), "--json"))
    assert len(explained["scores"]) == 7
    take_advice(relabel, 2)
    relabelled, found = (
        list(read_samples(tmp_path / "labels.jsonl"))[1],
        next(read_samples(tmp_path / "worst/mistakes.jsonl")),
    )
    assert relabelled.view.key() == found.view.key()

    run_arena(*coach)
    assert int(re.search(r"against random: (\d+) wins", run_arena(*retrain))[1]) > 180

    with rig.running(tmp_path, *serve[:-1], "--bot-seconds", rig.PATIENCE) as site:
        player = visit(site.url)
        expect(player.page.locator(".challengers")).to_contain_text(
            "A small network that knows who is ahead."
        )
        player.press("Challenge scout")
        player.fight()
        expect(player.page.locator("dialog.result")).to_contain_text("scout")
        player.context.close()  # before the server goes, or the page logs its tries to reconnect
    assert "loses its turn" not in site.log.read_text()
