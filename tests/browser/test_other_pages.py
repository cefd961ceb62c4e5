"""The lobby, the builder, replays and labelling, in Chromium."""

import json
import re

import pytest

import arena
from arena.ai.learning.samples import read_samples
from arena.league.replay import Replay
from tests.browser import rig

pytestmark = pytest.mark.slow

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def replay_file(tmp_path):
    battle, agent, actions = arena.new_battle(4), arena.make_agent("greedy"), []
    start = battle.position()
    while not battle.result:
        actions.append(agent.act(battle.view(battle.team_to_act)))
        battle.play(actions[-1])
    Replay(battle.rules, start, 4, actions, (MARKUP, "Bob"), battle.result).save(tmp_path / "replay.json")
    return tmp_path / "replay.json"


@pytest.fixture
def audit(browser):
    axe = pytest.importorskip(
        "axe_playwright_python.sync_playwright", reason="needs axe-core, from the dev extra"
    )

    def audit(page, ready):
        """No serious finding, and nothing wider than the screen."""
        page.wait_for_selector(ready)
        found = (
            axe.Axe()
            .run(page, options={"resultTypes": ["violations"], "preload": False})
            .response["violations"]
        )
        serious = [one for one in found if one["impact"] in ("serious", "critical")]
        assert [(one["id"], [node["html"] for node in one["nodes"]]) for one in serious] == []
        assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]

    return audit


def test_two_browsers_meet_in_the_queue_and_their_markup_stays_text(visit, expect):
    ann, bob = visit(), visit()
    ann.page.click("a.me")
    ann.page.get_by_label("New name").fill(MARKUP)
    ann.press("Rename")
    expect(ann.page.locator("h1")).to_have_text(MARKUP)
    ann.follow("Play")

    def say(words):
        ann.page.get_by_label("Message").fill(words)
        ann.press("Send")
        expect(bob.page.locator(".chat p").last).to_contain_text(f"{MARKUP} {words}")

    say("<script>alert(2)</script>")
    for player in (ann, bob):
        player.press("Rated match")
    expect(bob.page.locator(".team.foe h2 .name")).to_have_text(MARKUP)
    expect(ann.page).to_have_url(bob.page.url)
    for player in (ann, bob):
        player.press("Chat")
    say("<b onclick=alert(3)>gg</b>")

    waiting = {ann, bob}
    while waiting:
        for player in (ann, bob):
            if player.page.locator(rig.MY_TURN).count():
                player.end_turn()
                waiting.discard(player)
    ann.resign()
    expect(bob.page.locator("dialog.result")).to_contain_text(re.compile(r"Victory.*Rating \d+ \(\+"))
    assert bob.page.locator("img, main script, [onclick]").count() == 0
    bob.follow("Lobby")
    for box in ("Leaderboard", "Your history"):
        expect(bob.page.get_by_role("region", name=box)).to_contain_text(MARKUP)


def test_a_guest_in_a_match_cannot_log_in_and_leave_it_to_nobody(visit, expect):
    ann = visit()
    ann.play_bot("random")
    ann.page.click("a.me")
    form = ann.page.get_by_role("form", name="Log in")
    form.get_by_label("Name").fill("Somebody")
    form.get_by_label("Password").fill("correct horse")
    ann.press("Log in")
    expect(ann.page.get_by_text("finish or resign your match first")).to_be_visible()


def test_a_visitor_whose_drawn_name_is_registered_gets_in(visit, expect):
    owner = visit()
    assert owner.send("account:register", {"name": "Amber Adder", "password": "correct horse"})["ok"]
    visitor = visit()
    visitor.page.wait_for_selector(".level")
    visitor.context.add_init_script("localStorage.removeItem('arena.v1.token'); Math.random = () => 0")
    visitor.page.reload()
    expect(visitor.page.locator("a.me")).to_contain_text("Amber Adder 0")


def test_a_friend_joins_by_link_on_the_chosen_map_and_a_third_watches(visit, expect):
    host = visit()
    host.page.get_by_label("Map").select_option(index=1)
    host.press("Play a friend")
    link = host.page.get_by_label("Invitation link")
    expect(link).to_have_value(re.compile("/join/"))
    friend = visit(link.input_value())
    friend.press("Accept")
    host.page.wait_for_selector(".stage")
    assert host.page.locator(".wall").count() > 10

    watcher = visit(host.page.url)
    expect(watcher.page.locator(".controls")).to_contain_text("Watching")
    assert watcher.page.get_by_role("button", name="AI's mind").count() == 0

    host.resign()
    host.press("Rematch")
    friend.press("Accept the rematch")
    expect(host.page.locator(".hand")).to_be_visible()
    assert host.page.locator(".wall").count() > 10


def test_a_built_team_is_exported_imported_and_played(visit, expect, tmp_path):
    player = visit()
    page = player.page
    player.follow("Teams")
    for member in range(3):
        page.locator(".members > button").nth(member).click()
        player.press("Cleric", exact=True)
        page.get_by_role("slider", name="Strength").fill("100")
    page.locator(".carried-head > button").first.click()
    player.press("Disarm", exact=True)
    page.get_by_role("group", name="Rank of Disarm").get_by_role("button", name="5").click()
    page.get_by_label("Team name").fill("Choir")
    with page.expect_download() as download:
        player.press("Export")
    download.value.save_as(tmp_path / "choir.json")
    team = arena.check_team(tmp_path / "choir.json")
    assert team["units"][2]["abilities"][-1] == {"id": "disarm", "rank": 5}
    health = [f"{unit.max_health:,}" for unit in arena.new_battle(teams=team).units[:3]]
    expect(page.locator("[data-figure=max_health]")).to_have_text(health[2])

    page.get_by_label("Start from").select_option("Preset: Omen")
    (tmp_path / "bad.json").write_text(json.dumps(team | {"units": team["units"][:2]}))
    page.set_input_files("input[type=file]", tmp_path / "bad.json")
    expect(page.locator(".toast.error")).to_contain_text("units")
    page.set_input_files("input[type=file]", tmp_path / "choir.json")
    expect(page.get_by_label("Team name")).to_have_value("Choir")
    player.press("Save and play")
    player.play_bot("random")
    for place, shown in enumerate(page.locator(".team.ally .unit").all()):
        expect(shown).to_contain_text(re.compile(rf"Cleric.*{health[place]}"))


def test_an_account_is_registered_and_opened_in_another_browser(visit, expect):
    first, second = visit(), visit()
    for player in (first, second):
        player.page.click("a.me")
    first.page.get_by_label("New name").fill("Мария")
    first.press("Rename")
    expect(first.page.locator("h1")).to_have_text("Мария")
    first.page.get_by_label("Password of at least").fill("correct horse")
    first.press("Register")
    expect(first.page.locator(".profile")).to_contain_text("Registered")

    form = second.page.get_by_role("form", name="Log in")
    form.get_by_label("Name").fill("Мария")
    form.get_by_label("Password").fill("wrong horse")
    second.press("Log in")
    expect(second.page.locator(".toast.error")).to_contain_text("Wrong name or password")
    form.get_by_label("Password").fill("correct horse")
    second.press("Log in")
    expect(second.page.locator("h1")).to_have_text("Мария")
    second.press("Log out")
    expect(second.page.locator(".profile")).to_contain_text("A guest")


def test_a_replay_from_disk_is_scrubbed_from_either_side_reviewed_and_explained(visit, expect, replay_file):
    player = visit()
    page = player.page
    player.follow("Watch")
    page.set_input_files("input[type=file]", replay_file)
    page.get_by_role("slider", name="Action").fill("30")
    battle = Replay.load(replay_file).battle(30)
    for unit in battle.units:
        expect(page.locator(f'.token[data-unit="{unit.index}"]')).to_have_attribute(
            "data-at", "{},{}".format(*unit.at)
        )
    player.press("As Bob")
    expect(page.locator(".team.ally h2")).to_have_text("Bob")
    expect(page.locator(".team.foe h2")).to_have_text(MARKUP)

    player.press("Review")
    page.locator(".mistake").first.click()
    turn = re.match(r"Turn (\d+)", page.locator(".mistake b").first.inner_text())[1]
    expect(page.locator(".turn b")).to_have_text(turn)
    expect(page.locator(".mistake .better").first).to_contain_text("Better: ")

    player.press("AI's mind")
    page.wait_for_selector(".mind >> text=Best lines")
    page.get_by_label("Ask").select_option("mlp")
    expect(page.locator(".mind")).to_contain_text("Each action's distance", timeout=rig.PATIENCE * 1000)
    assert page.locator(".mind p.score").count() == 7


def test_labelled_samples_train(visit, expect, audit, tmp_path, replay_file, run_arena):
    pytest.importorskip("torch", reason="needs the train extra")
    with rig.running(tmp_path, "label", "samples.jsonl", "--no-open", "--seed", 1) as site:
        expect(visit(site.url.split("#")[0]).page.locator("main")).to_contain_text("with its key")
        labeller = visit(site.url, reduced_motion="reduce")
        page = labeller.page
        audit(page, "text=The AIs disagree")

        for key in "aaanaaasaaaue":
            with labeller.acting():
                page.keyboard.press(key)
        with labeller.acting():
            page.locator(".choices button").first.click()
        expect(page.locator("[data-total]")).to_have_text("11 samples")

        page.set_input_files("input[type=file]", replay_file)
        page.get_by_role("slider", name="Action").fill("12")
        labeller.press("Label this position")
        page.wait_for_selector(".suggestions")
        with labeller.acting():
            page.keyboard.press("a")
        assert sum(map(int, page.locator(".tally dd").all_text_contents())) == 12
    *_, last = read_samples(tmp_path / "samples.jsonl")
    battle = Replay.load(replay_file).battle(12)
    assert last.view.to_json() == battle.view(battle.team_to_act).to_json()
    assert "holds 12 samples" in site.log.read_text()

    run_arena("train", "mlp", "samples.jsonl", "--out", "mine.safetensors", "--games", 0, "--epochs", 2)
    weights = tmp_path / "mine.safetensors"
    assert arena.make_agent(f"mlp:weights={weights}").act(last.view) in last.view.legal_actions()


@pytest.mark.parametrize(
    "device", [rig.DESKTOP, rig.SMALL_PHONE, rig.SIDEWAYS], ids=["desktop", "phone", "sideways"]
)
def test_every_screen_fits_and_has_no_serious_accessibility_finding(visit, audit, device):
    player = visit(device=device, reduced_motion="reduce")
    page = player.page
    player.send("account:rename", {"name": "W" * 48})
    player.send("chat:send", {"text": "W" * 200})
    player.send("invite:create", {"team": arena.load_rules().presets["omen"] | {"name": "W" * 40}})
    page.reload()
    audit(page, ".pending")
    audit(page, ".level")
    for link, ready in (
        ("Teams", ".stats"),
        ("Abilities", ".card"),
        ("Learn", ".lessons"),
        ("Watch", ".corner"),
    ):
        player.follow(link)
        audit(page, ready)
    player.press("Start the match")
    player.press("Pause")
    audit(page, ".verdict")
    page.click("a.me")
    audit(page, ".profile")

    player.follow("Play")
    player.press("Play a guided first battle")
    for _ in range(3):
        assert player.my_turn()
        player.end_turn()
    assert player.my_turn()
    page.locator(".slot").first.click()
    audit(page, ".figures")
    player.resign()
    audit(page, "dialog.result")
    player.follow("Replay")
    audit(page, ".graph")


def test_a_guest_tests_a_team_of_their_own_and_plays_it_through_the_rated_queue(
    visit, expect, audit, tmp_path
):
    with rig.running(
        tmp_path, "serve", "--turn-seconds", 1000, "--bot-after", 0, "--bot-seconds", rig.PATIENCE
    ) as site:
        player = visit(site.url)
        page = player.page
        player.follow("Learn")
        for sentence in arena.describe_ruleset(arena.load_rules())["rules"].values():
            expect(page.locator(".lessons")).to_contain_text(sentence)
        player.follow("Teams")
        player.press("Test against the presets")
        expect(page.locator(".proving")).to_contain_text(re.compile(r"\d+% \(95% interval \d+% to \d+%\)"))
        for member in range(3):
            page.locator(".members > button").nth(member).click()
            player.press("Prophet", exact=True)
        expect(page.locator(".proving")).to_contain_text("Before your changes")
        audit(page, ".proving b")
        player.press("Save and play")
        player.press("Rated match")
        expect(page.locator(".team.ally .unit")).to_contain_text(["Prophet"] * 3)
        expect(page.locator(".pressure")).to_contain_text(
            re.compile(r"Damage rises in \d+ turns.*Fire in \d+ turns")
        )
        player.fight()
        expect(page.locator("dialog.result")).to_contain_text(re.compile(r"Rating \d+"))
        player.context.close()


def test_the_board_the_forecast_and_the_coach_warn_of_the_fire(visit, expect, tmp_path):
    early = {
        "frenzy": {"from_turn": 1, "rise": 0.01},
        "blaze": {"from_turn": 1, "every": 5, "damage": 0.01, "safe": 4},
    }
    (tmp_path / "early.json").write_text(json.dumps(early))
    with rig.running(tmp_path, "serve", "--ruleset", "early.json", "--bot-seconds", rig.PATIENCE) as site:
        player = visit(site.url)
        page = player.page
        player.press("Play a guided first battle")
        assert player.my_turn()
        expect(page.locator(".pressure")).to_contain_text(
            re.compile(r"Damage \+\d+%.*Fire takes 1% a turn, spreads in")
        )
        assert (page.locator(".flame").count(), page.locator(".region.smoulder").count()) == (36, 1)
        expect(page.locator(".coach")).to_contain_text("From turn 1, the edge of the board burns")
        page.mouse.move(
            *player.middle('[data-walk^="0,"], [data-walk^="9,"], [data-walk$=",0"], [data-walk$=",9"]')
        )
        expect(page.locator(".tag-mark.hurts")).to_contain_text(re.compile(r"−\d+ a turn"))
        expect(page.locator(".inspector .refusal")).to_contain_text("burns: 1% of full health")
        player.end_turn()
        expect(page.locator(".log")).to_contain_text("damage from the burning ground")
        player.context.close()


def test_a_team_from_other_rules_opens_in_the_builder_with_the_reason_and_can_be_mended(
    visit, expect, tmp_path
):
    team = arena.load_rules().to_json()["presets"]["omen"]
    team["units"][0]["abilities"][0] = {"id": "frostbolt", "rank": 1}
    (tmp_path / "modded.json").write_text(json.dumps(team))
    player = visit()
    player.follow("Teams")
    player.page.set_input_files("input[type=file]", tmp_path / "modded.json")
    expect(player.page.locator("p[role=alert]")).to_contain_text("unknown ability 'frostbolt'")
    player.press("Remove Frostbolt")
    expect(player.page.locator(".refusal")).to_have_count(0)
