import gzip
import itertools
import json

import pytest

import arena
from arena.ai.learning.sample_lines import open_sample_lines, to_lines
from arena.ai.learning.samples import Sample, append_samples, read_samples
from tests.scenario import fighting_positions, modded, random_positions


def samples_of(positions, count):
    chosen = itertools.islice(positions, count)
    return [Sample(battle.view(battle.team_to_act), action, "Zoë", "one") for battle, action in chosen]


def content(samples):
    return [(sample.view.to_bytes(), *sample[1:]) for sample in samples]


@pytest.fixture(scope="module")
def samples():
    return samples_of(fighting_positions(1), 60)


@pytest.fixture(params=["samples.jsonl", "samples.jsonl.gz"])
def path(request, tmp_path):
    return tmp_path / request.param


def test_a_sample_stores_the_view_the_action_and_the_chooser(path, samples):
    append_samples(path, samples[:20])
    append_samples(path, samples[20:])
    assert content(read_samples(path)) == content(samples)
    text = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    first, second, *rest = map(json.loads, text.splitlines())
    assert (
        set(second)
        == set(first) - {"rule_data"}
        == {"version", "rules", "battle", "chooser", "action", "view"}
    )
    assert len(rest) == len(samples) - 2


def test_a_part_of_a_file_opens_under_shipped_rules_and_otherwise_says_what_it_lacks(tmp_path, samples):
    for name, given in (("shipped", samples), ("modded", samples_of(random_positions(1, rules=modded()), 2))):
        (tmp_path / name).write_bytes(b"\n".join(list(to_lines(given))[1:]))
    assert content(read_samples(tmp_path / "shipped")) == content(samples[1:])
    with pytest.raises(arena.DataError, match="line 1: rules: no earlier line holds these rules"):
        list(read_samples(tmp_path / "modded"))


def test_an_interrupted_write_loses_no_earlier_sample_and_the_file_takes_more(path, samples):
    append_samples(path, samples[:2])
    whole = path.stat().st_size
    append_samples(path, samples[2:3])
    written = path.read_bytes()
    for cut in [whole + 1, whole + 2, *range(whole + 5, len(written), 97), len(written) - 1]:
        path.write_bytes(written[:cut])
        assert content(read_samples(path))[:2] == content(samples[:2])
        append_samples(path, samples[9:10])
        kept = content(read_samples(path))
        assert kept[:2] + kept[-1:] == content(samples[:2] + samples[9:10])


@pytest.mark.parametrize("appended_alone", [True, False])
def test_the_last_sample_can_be_taken_back_and_no_other(path, samples, appended_alone):
    for part in (samples[:2], samples[2:3]) if appended_alone else (samples[:3],):
        append_samples(path, part)
    defined = [samples[0].view.rules.digest]
    assert not open_sample_lines(path).take_back(list(to_lines(samples[1:2], defined)))
    assert open_sample_lines(path).take_back(list(to_lines(samples[2:3], [] if appended_alone else defined)))
    assert content(read_samples(path)) == content(samples[:2])


def test_samples_of_a_mod_carry_their_rules(path):
    rules = modded(lambda data: data["abilities"]["prowler"].update(energy=1), turn_limit=9)
    append_samples(path, samples_of(random_positions(1, rules=rules), 2))
    assert [sample.view.rules.digest for sample in read_samples(path)] == [rules.digest] * 2


def test_a_file_saved_on_windows_reads_the_same(tmp_path, samples):
    path = tmp_path / "samples.jsonl"
    append_samples(path, samples[:3])
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n\r\n").rstrip())
    append_samples(path, samples[3:4])
    assert content(read_samples(path)) == content(samples[:4])


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda line: line[:-9], "not one JSON object"),
        (lambda line: line.replace('"version":2', '"version":7'), "version: this release cannot read"),
        (lambda line: line.replace('"role":"', '"role":"arch', 1), r"units\[0\].role: unknown role"),
        (
            lambda line: json.dumps(json.loads(line) | {"action": {"type": "move", "to": [5, 5]}}),
            "action: .* not legal",
        ),
    ],
)
def test_a_bad_line_gets_an_error_with_its_number(tmp_path, samples, change, words):
    path = tmp_path / "samples.jsonl"
    append_samples(path, samples[:3])
    first, second, third = path.read_text("utf-8").splitlines()
    path.write_text(f"{first}\n\n{change(second)}\n{third}\n", "utf-8")
    with pytest.raises(arena.DataError, match=rf"samples\.jsonl: line 3: {words}"):
        list(read_samples(path))


@pytest.mark.parametrize(
    ("byte", "words"),
    [
        (b"x", "longer than the limit"),
        (b"\n", "blank lines in a row"),
        (b" " * 9999 + b"\n", "300 times its size"),
    ],
)
def test_a_gzip_bomb_is_refused(tmp_path, byte, words):
    (tmp_path / "bomb.jsonl.gz").write_bytes(gzip.compress(byte * (1_000_000 // len(byte))) * 1000)
    with pytest.raises(arena.DataError, match=words):
        list(read_samples(tmp_path / "bomb.jsonl.gz"))


def test_another_kind_of_file_is_never_appended_to(tmp_path, samples):
    (tmp_path / "notes.txt").write_text("my notes")
    with pytest.raises(arena.DataError, match="line 1"):
        append_samples(tmp_path / "notes.txt", samples[:1])
    assert (tmp_path / "notes.txt").read_text() == "my notes"
