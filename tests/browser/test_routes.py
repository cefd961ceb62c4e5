"""What the server offers the page, asked without a browser."""

import asyncio
import gzip
import json
import re
import urllib.error
import urllib.request

import pytest

import arena
from arena.client import Client
from arena.league.replay import Replay
from arena.server.browser import pages, proving, study


def fetch(site, path, body=None, **headers):
    headers = {"Content-Type": "application/json"} | {k.replace("_", "-"): v for k, v in headers.items()}
    try:
        return urllib.request.urlopen(urllib.request.Request(site.url + path, body, headers), timeout=300)
    except urllib.error.HTTPError as error:
        return error


def post(site, path, body, **headers):
    return json.load(
        fetch(site, path, body if isinstance(body, bytes) else json.dumps(body).encode(), **headers)
    )


@pytest.fixture(scope="module")
def replay():
    """A battle in which somebody turns invisible."""
    battle, agent, actions = arena.new_battle(5, "nightfall"), arena.make_agent("random", seed=1), []
    start = battle.position()
    while not battle.result:
        actions.append(agent.act(battle.view(battle.team_to_act)))
        battle.play(actions[-1])
    return Replay(battle.rules, start, 5, actions, ("Ann", "Bob"), battle.result)


def test_the_page_has_a_strict_policy_and_is_cached_by_its_content(site):
    page = fetch(site, "/", Accept_Encoding="gzip")
    policy = page.headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy
    assert b"main.js" in gzip.decompress(page.read())
    assert fetch(site, "/", If_None_Match=page.headers["ETag"]).status == 304


@pytest.mark.parametrize("path", ["/web/missing.js", "/web/../node.py", "/web/%2e%2e/node.py", "/web/js"])
def test_only_the_clients_files_are_served(site, path):
    assert fetch(site, path).status == 404


def test_every_shipped_role_ability_and_effect_has_an_icon():
    rules = arena.load_rules()
    drawn = set(re.findall(r"^  (\w+):", pages.files()["vendor/icons.js"].plain.decode(), re.MULTILINE))
    assert {*rules.role_ids, *rules.ability_ids, *rules.effect_ids} <= drawn


def test_a_teams_figures_are_those_it_fights_with_however_its_file_was_saved(site):
    team = arena.load_rules().presets["omen"]
    answer = post(site, "/teams/check", team)
    units = arena.new_battle(teams="omen").units[:3]
    assert [(one["max_health"], one["crit"]) for one in answer["figures"]] == [
        (unit.max_health, unit.stats["crit"]) for unit in units
    ]
    text = json.dumps(team, indent=2).replace("\n", "\r\n")
    for encoding in ("utf-8-sig", "utf-16"):
        assert post(site, "/teams/check", text.encode(encoding)) == answer


def test_frames_show_each_side_only_what_it_saw(site, replay):
    both, first, second = (
        post(site, f"/study/frames?side={side}", replay.to_json())["frames"] for side in ("both", 0, 1)
    )
    assert len(both) == len(replay.actions) + 1
    assert all(unit["at"] and unit["abilities"] for frame in both for unit in frame["view"]["units"])
    assert any(unit["at"] is None for frame in first + second for unit in frame["view"]["units"])
    for side, frames in enumerate((first, second)):
        for step in (0, 40, len(replay.actions)):
            assert frames[step]["view"] == replay.battle(step).view(side).to_json()


def test_any_agent_shows_its_reasons_in_a_replay(site, replay):
    view = (battle := replay.battle(3)).view(battle.team_to_act)
    tree = post(site, "/study/mind?step=3&agent=tree", replay.to_json())
    assert tree["action"] == arena.make_agent("tree").act(view).to_json()
    assert tree["lines"][0]["actions"][-1] == {"type": "end_turn"}
    assert "no reasons" in post(site, "/study/mind?step=3&agent=random", replay.to_json())["summary"]


@pytest.mark.parametrize(
    ("path", "change", "cause"),
    [
        ("/study/frames", b"", "empty"),
        ("/study/frames", b"[" * 5000, "nested"),
        ("/study/frames", b" " * (study.MAX_FILE + 1), "larger than"),
        ("/study/frames", {"actions": ["end_turn"] * 3001}, "up to 3,000"),
        ("/study/frames", {"actions": ["move 5,5"]}, "illegal"),
        ("/study/frames?side=2", {}, "side must be"),
        ("/study/review", {}, "one side"),
        ("/study/mind?step=-1", {}, "step must be"),
        ("/study/mind?agent=bot.py:Bot", {}, "agent"),
        ("/teams/check", b'{"units": [],}', "comma"),
        ("/teams/check", b"[]", "team"),
    ],
    ids=range(11),
)
def test_a_bad_file_or_question_is_refused_with_its_cause(site, replay, path, change, cause):
    answer = post(site, path, change if isinstance(change, bytes) else replay.to_json() | change)
    assert cause in answer["error"]["message"]


def test_a_form_on_another_site_cannot_post_a_replay(site, replay):
    assert not post(site, "/study/frames", replay.to_json(), Content_Type="text/plain")["ok"]


def test_a_live_match_with_a_person_gives_away_no_mind_and_no_options(site):
    async def ask():
        async with Client(site.url, guest="Ann") as ann, Client(site.url, guest="Eve") as eve:
            match = {"match": (await ann.call("match:bot", {"agent": "random"}))["match"]}
            while not (await ann.call("match:outlook", match))["options"]:
                await asyncio.sleep(0.1)
            assert (await eve.call("match:outlook", match))["options"] is None
            answer = json.load(fetch(site, f"/matches/{match['match']}/mind?step=0"))
            assert "only in replays" in answer["error"]["message"]
            await ann.call("match:resign", match)

    asyncio.run(asyncio.wait_for(ask(), 300))


def test_a_team_is_tested_against_every_preset_and_a_weak_one_scores_less(site):
    presets = arena.load_rules().presets
    unarmed = {"units": [unit | {"abilities": []} for unit in presets["omen"]["units"]]}
    strong, weak = (post(site, "/teams/test", team) for team in (presets["omen"], unarmed))

    assert [one["name"] for one in strong["presets"]] == [one["name"] for one in presets.values()]
    assert strong["wins"] + strong["draws"] + strong["losses"] == strong["games"] <= proving.GAMES
    assert weak["interval"][1] < strong["interval"][0] < strong["score"] < strong["interval"][1]
    assert "units" in post(site, "/teams/test", {"units": []})["error"]["message"]


def test_a_team_test_stops_when_its_time_is_up(monkeypatch):
    monkeypatch.setattr(proving, "SECONDS", -1)
    rules = arena.load_rules()
    monkeypatch.setitem(proving.RULES, rules.digest, rules)
    assert proving.against_presets(rules.presets["omen"], rules.digest)["games"] == 2


def test_the_builder_is_told_what_a_buff_comes_to_for_its_caster(site):
    unit = {"race": "human", "role": "sentinel", "gender": "male"}
    team = {"units": [unit | {"abilities": [{"id": "defender_of_the_faith", "rank": 3}]}] * 3}
    figures = post(site, "/teams/check", team)["figures"][0]
    before, after = figures["buffs"]["defender_of_the_faith"]["block"]
    assert (before, after) == (figures["block"], pytest.approx(1.2 * before))
