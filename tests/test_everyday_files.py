"""Every file that people edit or bring, as editors, Windows and hands save it, and past each limit."""

import gzip
import json
import shutil
from pathlib import Path

import pytest
from arena.training.pairs import read_pairs

import arena
from arena.abilities.loading import DATA
from arena.ai.fsm import load_machine
from arena.ai.learning.samples import read_samples
from arena.ai.tactician.weights import load_weights
from arena.content.maps import read_map
from arena.league.replay import Replay

STORED = Path(__file__).parent / "stored"


def played_under(path):
    """What a seed and a network make of these rules."""
    rules = arena.load_rules(path.parent)
    battles = [arena.new_battle(1, teams, rules) for teams in (None, "random")]
    return [(one.position(), arena.ai.mlp.encode(one.view(one.team_to_act)).tolist()) for one in battles]


def replayed(path):
    replay = Replay.load(path)
    return replay.battle(len(replay.actions)).position()


READERS = {
    DATA / "rulesets" / "classic.json": lambda path: [
        arena.new_battle(1, teams, arena.load_rules(ruleset=path)).position() for teams in (None, "random")
    ],
    DATA / "rulesets" / "arena.json": lambda path: arena.describe_ruleset(arena.load_rules(ruleset=path))[
        "rules"
    ],
    DATA / "abilities.json": played_under,
    DATA / "roles.json": played_under,
    DATA / "presets.json": played_under,
    STORED / "team-v1.json": lambda path: arena.check_team(path)["units"],
    STORED / "position-v1.json": lambda path: arena.load_position(path).position(),
    STORED / "map-v1.json": read_map,
    STORED / "replay-v1.json": replayed,
    STORED / "fsm-v1.json": load_machine,
    STORED / "tactician-v1.json": load_weights,
}
each_file = pytest.mark.parametrize("clean", READERS, ids=lambda path: path.stem)


def shouted(obj):
    if isinstance(obj, dict):
        return {key.upper(): shouted(value) for key, value in obj.items()}
    return (
        [shouted(one) for one in obj]
        if isinstance(obj, list)
        else obj.upper()
        if isinstance(obj, str)
        else obj
    )


SAVED = {
    "Notepad": lambda obj: (json.dumps(obj, indent=1) + "\n\n").replace("\n", "\r\n").encode("utf-8-sig"),
    "PowerShell": lambda obj: json.dumps(obj).encode("utf-16"),
    "sorted keys": lambda obj: json.dumps(obj, sort_keys=True).encode(),
    "capitals": lambda obj: json.dumps(shouted(obj)).encode(),
    "12 as 12.0": lambda obj: json.dumps(json.loads(json.dumps(obj), parse_int=float)).encode(),
}


@each_file
@pytest.mark.parametrize("how", SAVED)
def test_an_ordinary_file_reads_as_the_clean_one(tmp_path, clean, how):
    path = Path(shutil.copy(clean, tmp_path))
    expected = READERS[clean](path)
    path.write_bytes(SAVED[how](json.loads(clean.read_bytes())))
    assert READERS[clean](path) == expected


REFUSED = {
    "remove the ``` lines": lambda text: f"```json\n{text}\n```".encode(),
    "no comments": lambda text: f"// mine\n{text}".encode(),
    "straight double quotes": lambda text: text.replace('"', "“", 1).encode(),
    "not UTF-8": lambda text: text.replace('"', '"é', 1).encode("cp1252"),
    "the file is empty": lambda _: b"",
    "limit of 64 levels": lambda _: b"[" * 65 + b"]" * 65,
    "limit of 10,000 objects": lambda _: b"[" * 50_000,
    "limit of [0-9,]+ (values|bytes)": lambda _: b"[" + b"1," * 200_000 + b"1]",
    "limit of [0-9,]+ bytes": lambda _: b" " * 4_000_001,
}


@each_file
def test_any_other_is_refused_with_the_cause(tmp_path, clean):
    path = tmp_path / clean.name
    for words, saved in REFUSED.items():
        path.write_bytes(saved(clean.read_text("utf-8")))
        with pytest.raises(arena.DataError, match=f"{clean.name}: .*{words}"):
            READERS[clean](path)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"version": "1"}, "version: expected a number without quotes"),
        ({"name": "A\tB"}, "name: expected one line of text"),
        ({"summary": "\x1b[2J"}, "summary: expected one line of text"),
        ({"units": [{"race": "élf"}] * 3}, r"units\[0\].race: an id is a letter"),
        (
            {"units": [{"weights": {"strength": "n/a"}}] * 3},
            r"weights.strength: Input should be a valid number",
        ),
    ],
)
def test_a_wrong_value_is_described_in_words(change, words):
    with pytest.raises(arena.DataError, match=words):
        arena.check_team(arena.load_rules().presets["omen"] | change)


def test_a_name_with_accents_is_kept_and_a_comma_in_a_files_name_splits_nothing(tmp_path):
    team = arena.load_rules().presets["omen"] | {"name": "Zoë 队"}
    (path := tmp_path / "é, final.json").write_text(json.dumps(team, ensure_ascii=False), "utf-8")
    assert arena.check_team(path) == team
    assert arena.new_battle(1, str(path)).position() == arena.new_battle(1, "omen, Omen").position()


def test_samples_that_went_through_a_data_frame_read_the_same(tmp_path):
    lines = (STORED / "samples-v1.jsonl").read_bytes().splitlines()[:2]
    objects = [json.loads(line, parse_int=float) for line in lines]
    text = "\r\n".join(json.dumps(one | {"action": shouted_values(one["action"])}) for one in objects)
    (tmp_path / "s.jsonl").write_text(text, "utf-8-sig")
    clean, saved = (
        list(read_samples(path))[:2] for path in (STORED / "samples-v1.jsonl", tmp_path / "s.jsonl")
    )
    assert [(one.view.to_json(), one.action) for one in saved] == [
        (one.view.to_json(), one.action) for one in clean
    ]


def shouted_values(obj):
    return {key: shouted(value) for key, value in obj.items()}


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b'[\n{"version": 1}\n]', "no JSON list"),
        (b'{"version": 1}\r{"version": 1}\r', "CR alone"),
        (b'{"chooser": "Zo\xeb"}\n', "not UTF-8"),
        ('{"version": 1}'.encode("utf-16"), "UTF-16"),
        (b"# notes\n", "no comments"),
        (b'{"a":' * 20_000 + b"\n", "limit of 10,000 objects"),
        (gzip.compress(b" " * 3_000_000 + b"\n") * 1000, "300 times its size"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_sample_file_that_cannot_be_read_is_refused_with_the_cause(tmp_path, content, words):
    (tmp_path / "s.jsonl").write_bytes(content)
    with pytest.raises(arena.DataError, match=words):
        list(read_samples(tmp_path / "s.jsonl"))


def test_a_flood_of_pairs_is_refused_before_it_is_parsed(tmp_path):
    (tmp_path / "pairs.json").write_bytes(b"[" + b"{}," * 200_000)
    with pytest.raises(arena.DataError, match="limit of 200,000 objects"):
        read_pairs(tmp_path / "pairs.json")
