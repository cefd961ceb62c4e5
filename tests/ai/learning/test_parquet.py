"""Samples in bulk."""

import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import arena
from arena.ai.learning.parquet import file as parquet_file
from arena.ai.learning.sample import Block
from arena.ai.learning.samples import Form, Sample, adding_to, append_samples, read_samples
from arena.ai.mlp import encode, use_classes
from arena.ai.mlp.lessons import lessons_of
from arena.league.match import play_battle
from arena.training import dataset, generate_samples
from tests.league.conftest import _in_a_scratch_folder, run  # noqa: F401

STORED = Path(__file__).parents[2] / "stored"


@pytest.fixture(scope="module")
def samples():
    """Random builds bring out every effect, hidden units and revealed ones. Three sets of rules take turns."""
    rulesets = [arena.load_rules(), arena.load_rules(ruleset="classic"), arena.load_rules(STORED / "mod-v1")]
    found = []
    for seed in range(24):
        battle, agent = arena.new_battle(seed, "random", rulesets[seed % 3]), arena.make_agent("novice", seed)
        view = battle.view(battle.team_to_act)
        for action in play_battle(battle, [agent, agent]):
            found.append(Sample(view, action, f"=chooser {seed % 2}", f"battle {seed}"))
            view = battle.view(battle.team_to_act)
    return found


def stated(samples):
    return [(view.to_json(), view.key(), view.rules.digest, *rest) for view, *rest in samples]


def edited(samples, change):
    append_samples("given.parquet", samples[:300])
    table = pd.read_parquet("given.parquet")
    (table if (changed := change(table)) is None else changed).to_parquet("edited.parquet")
    return "edited.parquet"


def test_parquet_and_json_lines_hold_the_same_and_convert_both_ways(samples, run):  # noqa: F811
    assert any(unit.at is None for one in samples for unit in one.view.units)
    append_samples("s.jsonl", [*samples, samples[0]])
    assert (
        f"{len(samples) + 1:,} samples"
        in run("samples", "convert", "s.jsonl", "--out", "s.parquet", "--workers", 1).out
    )
    run("samples", "convert", "s.parquet", "--out", "back.jsonl.gz", "--workers", 1)
    lines, columns, back = (list(read_samples(name)) for name in ("s.jsonl", "s.parquet", "back.jsonl.gz"))
    assert stated(columns) == stated(back) == stated([*samples, samples[0]])
    assert [one.view.to_bytes() for one in columns] == [one.view.to_bytes() for one in lines]
    first, second = (dataset.load_dataset([Path(name)], 1) for name in ("s.jsonl", "s.parquet"))
    assert all(map(np.array_equal, first[:4], second[:4])) and first.rule_texts == second.rule_texts
    assert run("samples", "count", "s.parquet").out == run("samples", "count", "s.jsonl", "--workers", 1).out


def test_a_blocks_lessons_are_each_views_inputs_and_classes_to_the_last_bit(samples):
    inputs, classes, counts = lessons_of(Block.of(samples))
    assert np.array_equal(inputs, np.array([encode(one.view) for one in samples]).astype(np.float16))
    for row in range(0, len(samples), 7):
        offered = use_classes(samples[row].view)
        distinct = [*dict.fromkeys([offered[samples[row].action], *offered.values()])][:12]
        assert np.array_equal(classes[row, : counts[row]], np.array(distinct, np.float16))


def test_pandas_reads_named_columns_and_what_it_shuffles_and_writes_back_still_opens(samples):
    append_samples("s.parquet", samples)
    table, sample = pd.read_parquet("s.parquet"), samples[500]
    row, unit = table.iloc[500], sample.view.me
    assert (row.action, row.turn, row[f"unit{unit.index}_health"]) == (
        str(sample.action),
        sample.view.turn,
        unit.health,
    )
    assert [one["id"] for one in row[f"unit{unit.index}_abilities"]] == [one.id for one in unit.abilities]
    assert {(x, y) for y, line in enumerate(row.walls.split("/")) for x in range(10) if line[x] == "#"} == {
        *sample.view.walls
    }

    shuffled = table.sample(frac=1, random_state=0).assign(weight=1.0)
    shuffled.to_parquet("shuffled.parquet")
    assert stated(read_samples("shuffled.parquet")) == stated(samples[row] for row in shuffled.index)
    with pytest.raises(arena.DataError, match="would lose its column weight"):
        append_samples("shuffled.parquet", samples[:1])
    table.iloc[1:2].to_parquet("one.parquet")
    assert stated(read_samples("one.parquet")) == stated(samples[1:2])


def setting(column, value):
    def change(table):
        values = table[column].tolist()
        table[column] = [*values[:7], value, *values[8:]]

    return change


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (setting("unit2_health", -1), "row 7: unit2_health: must be from 0"),
        (setting("unit2_health", 99_999), r"row 7: units\[2\].health: 99999 is above"),
        (setting("unit2_health", None), "row 7: unit2_health: a value is missing"),
        (setting("unit2_health", 0.5), "unit2_health: expected values of type int32"),
        (setting("unit2_initiative_points", float("inf")), "row 7: unit2_initiative_points"),
        (setting("unit2_role", "knight"), "row 7: unit2_role: unknown role"),
        (setting("unit2_x", 10), "row 7: unit2_x: must be from 0 to 9"),
        (setting("unit2_y", None), "row 7: unit2_y: a cell has both"),
        (setting("unit2_seen", [{"id": "prowler", "rank": 6, "ready": 0}]), "row 7: unit2_seen.rank"),
        (
            setting("unit2_seen", [{"id": "prowler", "rank": 1, "ready": 0}] * 8),
            "row 7: unit2_seen: more than 7",
        ),
        (setting("action", "prowler 9"), "row 7: action: 'prowler 9' is no action"),
        (setting("action", "move 5,5"), 'row 7: action: "move 5,5" is not legal'),
        (setting("walls", "#"), "row 7: walls: expected 10 rows"),
        (setting("walls", "/".join(["#" * 10] * 10)), "row 7: .*a wall is already on"),
        (setting("rules", "lost"), "row 7: rules: no row's rule_data"),
        (setting("version", 2), "row 7: version: this release reads only 1"),
        (lambda table: table.drop(columns="unit5_mana"), "it has no column unit5_mana"),
    ],
)
def test_a_bad_value_is_refused_with_its_row_and_column(samples, change, message):
    with pytest.raises(arena.DataError, match=f"edited.parquet: .*{message}"):
        list(read_samples(edited(samples, change)))


def test_a_damaged_or_swollen_file_is_refused_and_left_alone(samples, monkeypatch):
    append_samples("s.parquet", samples)
    whole = Path("s.parquet").read_bytes()
    for content in (whole[:-100], whole[:3000] + b"\xff" * 50 + whole[3050:]):
        Path("s.parquet").write_bytes(content)
        for attempt in (
            lambda: list(read_samples("s.parquet")),
            lambda: append_samples("s.parquet", samples[:1]),
        ):
            with pytest.raises(arena.DataError, match="not a whole Parquet file"):
                attempt()
        assert Path("s.parquet").read_bytes() == content
    monkeypatch.setattr(parquet_file, "_FREE_ROWS", -len(whole))
    Path("swollen.parquet").write_bytes(whole)
    with pytest.raises(arena.DataError, match="more than one for each byte"):
        list(read_samples("swollen.parquet"))


def test_a_seeded_run_adds_only_what_the_file_lacks_and_a_mods_rules_stay_with_it():
    rules = arena.load_rules(STORED / "mod-v1")
    added = [
        generate_samples("s.parquet", count, "greedy", seed=1, teams="random", rules=rules, workers=1)
        for count in (30, 50, 50)
    ]
    generate_samples("s.jsonl", 50, "greedy", seed=1, teams="random", rules=rules, workers=1)
    assert added == [30, 20, 0] and stated(read_samples("s.parquet")) == stated(read_samples("s.jsonl"))


def test_two_writers_at_once_and_one_that_is_interrupted_lose_nothing(samples):
    with adding_to("s.parquet") as first:
        first.add(Form.PARQUET.pack(samples[:10]))
        with pytest.raises(KeyboardInterrupt), adding_to("s.parquet") as second:
            second.add(Form.PARQUET.pack(samples[10:15]))
            raise KeyboardInterrupt
        assert len(pd.read_parquet("s.parquet")) == 5
    assert stated(read_samples("s.parquet")) == stated(samples[10:15] + samples[:10])
    assert [path.name for path in Path().iterdir()] == ["s.parquet"]


@pytest.mark.slow
def test_a_killed_run_leaves_the_file_whole_and_its_samples_are_taken_in_once(samples):
    append_samples("s.parquet", samples[:10])
    words = "-m arena samples generate --teacher greedy --count 10000000 --workers 1 --out s.parquet"
    with subprocess.Popen([sys.executable, *words.split()]) as running:
        while running.poll() is None and not any(
            one.stat().st_size > 10**6 for one in Path().glob(".*.journal")
        ):
            time.sleep(0.02)
        running.send_signal(getattr(signal, "SIGKILL", signal.SIGTERM))
    assert len(pd.read_parquet("s.parquet")) == 10
    [journal] = Path().glob(".*.journal")
    journal.write_bytes(torn := journal.read_bytes()[:-5000])
    count = sum(1 for _ in read_samples("s.parquet"))
    assert count > 10 and count % 2000 == 10 and not journal.exists()
    journal.write_bytes(torn)  # as if it had been killed again, just before removing it
    assert sum(1 for _ in read_samples("s.parquet")) == count


def test_what_parquet_cannot_hold_is_refused(run):  # noqa: F811
    assert (
        "imported pair" in run("samples", "convert", STORED / "samples-v1.jsonl", "--out", "s.parquet").status
    )
    assert "need a .jsonl file" in run("label", "--no-open", "s.parquet").status
    assert not list(Path().iterdir())
