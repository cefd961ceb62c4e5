"""The labelling session and its file."""

from types import SimpleNamespace

import pytest

import arena
from arena.ai.learning.samples import Sample, append_samples, read_samples
from arena.league.replay import Replay
from arena.server.browser import labelling

END = arena.Action("end_turn")


@pytest.fixture
def open_session(tmp_path, monkeypatch):
    monkeypatch.setattr(labelling, "BATTLES_A_ROUND", 1)

    def open_session(name="samples.jsonl"):
        advisers = {"tree": arena.make_agent("greedy"), "network": arena.make_agent("tree:nodes=60")}
        return labelling.Labelling(tmp_path / name, advisers, seed=1)

    return open_session


def first_choice(session):
    action = session.position.view.legal_actions()[0]
    session.choose(action)
    return action


def test_positions_where_the_advisers_disagree_come_first(open_session):
    session, disagreements = open_session(), []
    for _ in range(len(session._waiting)):
        tree, network = session.to_json()["minds"]
        disagreements.append(tree["action"] != network["action"])
        session.skip()
    assert disagreements == sorted(disagreements, reverse=True)
    assert set(disagreements) == {True, False}


@pytest.mark.parametrize("name", ["samples.jsonl", "samples.jsonl.gz"])
def test_each_choice_is_saved_at_once_and_undo_takes_back_one_step(open_session, name):
    session = open_session(name)
    kept = first_choice(session)
    second = session.position
    first_choice(session)
    session.skip()
    assert len(list(read_samples(session.path))) == session.counts.total() == 2

    session.undo()
    assert session.counts.total() == 2
    session.undo()
    assert session.position is second
    assert [(sample.action, sample.chooser) for sample in read_samples(session.path)] == [(kept, "human")]


def test_a_new_session_counts_the_file_and_offers_nothing_twice(open_session):
    session = open_session()
    first_choice(session)
    again = open_session()
    assert again.counts == session.counts
    assert again.position.view.to_json() == session.position.view.to_json()
    with pytest.raises(arena.ArenaError, match="nothing to undo"):
        again.undo()


def test_relabelling_a_replays_position_replaces_its_sample(open_session):
    battle, session = arena.new_battle(2), open_session()
    replay = Replay(battle.rules, battle.position(), 2, [END, END])
    session.take(replay, 1)
    old = first_choice(session)
    other = first_choice(session)

    session = open_session()
    session.take(replay, 1)
    assert session.to_json()["label"] == old.to_json()
    session.choose(END)
    assert [sample.action for sample in read_samples(session.path)] == [END, other]
    session.undo()
    assert [sample.action for sample in read_samples(session.path)] == [old, other]
    assert session.counts == open_session().counts


def test_undo_leaves_alone_a_sample_that_something_else_added(open_session):
    session = open_session()
    first_choice(session)
    (mine,) = read_samples(session.path)
    append_samples(session.path, [mine._replace(chooser="tree")])
    with pytest.raises(arena.ArenaError, match="something else"):
        session.undo()
    assert len(list(read_samples(session.path))) == 2


def test_an_illegal_choice_or_another_kind_of_file_changes_nothing(open_session, tmp_path):
    session = open_session()
    with pytest.raises(arena.IllegalActionError):
        session.choose(arena.Action("move", to=session.position.view.me.at))
    assert session.path.read_bytes() == b""

    (tmp_path / "notes.txt").write_text("my notes")
    with pytest.raises(arena.DataError, match="line 1"):
        open_session("notes.txt")
    assert (tmp_path / "notes.txt").read_text() == "my notes"


def test_given_positions_come_first_in_their_order_and_only_until_they_are_labelled(tmp_path):
    views = [(battle := arena.new_battle(seed)).view(battle.team_to_act) for seed in range(3)]
    append_samples(tmp_path / "mistakes.jsonl", [Sample(view, END, "champion", "b") for view in views])
    first, advisers = labelling.positions_in(tmp_path), {"greedy": arena.make_agent("greedy")}
    session = labelling.Labelling(tmp_path / "labels.jsonl", advisers, 1, first=first)
    assert session.position.view.key() == views[0].key()
    first_choice(session)
    assert labelling.Labelling(session.path, advisers, 1, first=first).position.view.key() == views[1].key()


@pytest.mark.parametrize(("act", "cause"), [(lambda view: 1 / 0, "ZeroDivisionError"), (str, "not one of")])
def test_a_failing_adviser_is_named_before_any_file_is_made(tmp_path, act, cause):
    with pytest.raises(arena.ArenaError, match=f"(?s)ada .*{cause}"):
        labelling.Labelling(tmp_path / "labels.jsonl", {"ada": SimpleNamespace(act=act)}, 1)
    assert not list(tmp_path.iterdir())
