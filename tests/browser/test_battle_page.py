"""Battles played in Chromium."""

import re
from urllib.parse import urljoin

import pytest

from arena.league.replay import Replay
from tests.browser import rig

pytestmark = pytest.mark.slow


def number(text):
    return int(re.sub(r"\D", "", text))


def reading(page, selector):
    """A meter's value now, without any cost after it."""
    return number(page.locator(f"{selector} .reading").text_content().split("−")[0])


def told_by_replay(page):
    """The finished match's lines for the player's side, worked out from its stored replay."""
    *_, match, _, team = page.get_by_role("link", name="Replay").last.get_attribute("href").split("/")
    replay = Replay.from_json(page.request.get(urljoin(page.url, f"/replays/{match}.json")).json())
    seen = (event for _, events, _ in replay.steps() for event in events.seen_by(int(team)))
    return [event.text for event in seen if event.type != "end_turn"]


def test_a_guest_finishes_the_guided_battle_then_studies_it_and_plays_again(visit, expect):
    guest = visit()
    page = guest.page
    guest.press("Play a guided first battle")
    expect(page.locator(".coach")).to_contain_text("Welcome")
    guest.fight()
    expect(page.locator("dialog.result h2")).to_have_text(re.compile("Victory|Defeat|Draw"))
    *told, ending = told_by_replay(page)[-300:]  # the page shows no more
    *shown, last = page.get_by_label("Battle log").locator("p").all_text_contents()
    assert shown[-len(told) :] == told
    assert "Team" not in last and last.endswith(ending.split(" ", 2)[-1])
    finished = page.url

    guest.follow("Replay")
    page.wait_for_selector(".graph")
    page.keyboard.press("End")
    expect(page.locator(".scrubber")).to_contain_text(re.compile("wins|Draw"))

    page.goto(finished)
    guest.press("Rematch")
    assert guest.page.wait_for_selector(rig.MY_TURN) and page.url != finished


def test_one_click_starts_a_battle_and_a_reload_in_mid_turn_resumes_it(visit, expect):
    guest = visit()
    page = guest.page
    page.locator(".level").first.click()
    guest.wait_until_able_to_walk()
    cell = page.locator("[data-walk]").last.get_attribute("data-walk")
    page.mouse.move(*guest.middle("[data-walk]"))
    expect(page.locator(".inspector")).to_contain_text(re.compile(rf"Walk to {cell}.*\d+ energy"))
    page.mouse.click(*guest.middle("[data-walk]"))
    expect(page.locator(".token:has(.halo)")).to_have_attribute("data-at", cell)
    assert guest.my_turn()
    energy, turn = reading(page, ".hand .energy"), page.text_content(".turn")

    for again in (page.reload, lambda: page.goto(page.url.split("#")[0])):
        again()
        expect(page.locator(".token:has(.halo)")).to_have_attribute("data-at", cell)
        expect(page.locator(".log")).to_contain_text(f"moves to {cell}")
        assert guest.my_turn()
        assert (reading(page, ".hand .energy"), page.text_content(".turn")) == (energy, turn)
    guest.end_turn()


def trio(role, ability, rank):
    unit = {"race": "human", "role": role, "gender": "male", "abilities": [{"id": ability, "rank": rank}]}
    return {"units": [unit] * 3}


def test_the_preview_and_a_duration_on_screen_agree_with_what_happens(visit, expect):
    player = visit()
    page = player.page
    # The enemy comes near but can neither kill nor dispel, so a stun can only run out.
    teams = {"team": trio("redeemer", "thunderstruck", 5), "bot_team": trio("slayer", "die_by_the_sword", 1)}
    player.send("match:bot", {"agent": "greedy", **teams})
    lost = 0
    while not lost:
        assert player.my_turn()
        if not (aim := player.aim_at_an_enemy()):
            player.end_turn()
            continue
        aim.hover()
        expect(page.locator(".outcomes")).to_contain_text("critical")
        outcomes = page.locator(".outcomes").inner_text()
        promise, target = aim.inner_text(), aim.locator("b").inner_text()
        card = f'.unit[data-unit="{number(target)}"]'
        health = reading(page, f"{card} .health")
        with player.acting():
            aim.click()
        assert player.my_turn()
        lost = health - reading(page, f"{card} .health")
    assert f"{lost:,} damage" in outcomes

    ends = number(page.text_content(".turn b")) + int(re.search(r"for (\d+) turns", promise)[1])
    while (turn := number(page.text_content(".turn b"))) < ends:
        assert page.locator(f"{card} .chip").all_text_contents() == [str(ends - turn)]
        player.end_turn()
        assert player.my_turn()
    assert page.locator(f"{card} .chip").count() == 0
    log = page.locator(".log p").all_text_contents()
    after_expiry = log[log.index(f"{target} loses Thunderstruck (expired)") :]
    assert next(line for line in after_expiry if line.startswith("Turn")).startswith(f"Turn {ends}:")


def test_a_turn_can_be_played_by_keyboard_alone(visit, expect):
    guest = visit(reduced_motion="reduce")
    page, keys = guest.page, guest.page.keyboard

    def tab_to(selector):
        page.wait_for_selector(selector)
        for _ in range(20):
            keys.press("Tab")
            if page.locator(f"{selector}:focus").count():
                return
        pytest.fail(f"Tab never reaches {selector}")

    tab_to(".hero button")
    keys.press("Enter")
    assert guest.my_turn()
    assert page.evaluate("document.getAnimations().length") == 0
    for arrow in (
        "ArrowDown",
        "ArrowLeft",
        "ArrowLeft",
        "ArrowDown",
        "ArrowUp",
    ):  # To a corner cell, never a wall.
        keys.press(arrow)
    expect(page.locator(".inspector [aria-live]")).to_contain_text("Walk: ")
    with guest.acting():
        keys.press("Enter")
    expect(page.get_by_role("log", name="Battle log")).to_contain_text("moves to")

    while guest.my_turn() and not page.locator(".slot.ready").count():
        with guest.acting():
            keys.press("e")
    name = page.locator(".slot.ready .unseen-text").first.text_content().split(",")[0]
    keys.press(page.locator(".slot.ready").first.get_attribute("aria-keyshortcuts"))
    expect(page.locator(".inspector h2")).to_have_text(name)
    keys.press("Enter")
    expect(page.get_by_role("log", name="Battle log")).to_contain_text(f"uses {name}")


@pytest.mark.parametrize(
    "device", [rig.PHONE, rig.SMALL_PHONE, rig.SIDEWAYS], ids=["upright", "small", "sideways"]
)
def test_on_a_phone_all_that_a_turn_needs_is_in_sight_and_the_first_tap_only_shows(visit, expect, device):
    guest = visit(device=device)
    page = guest.page
    teams = {"team": trio("redeemer", "thunderstruck", 5), "bot_team": trio("slayer", "die_by_the_sword", 1)}
    guest.send("match:bot", {"agent": "greedy", **teams})
    guest.wait_until_able_to_walk()
    page.evaluate(
        "import('/web/js/store.js').then((kept) => kept.guidedMatch.set(location.hash.split('/')[2]))"
    )
    expect(page.locator(".coach")).to_be_visible()
    board, hand = (page.locator(part).bounding_box() for part in (".board", ".hand"))
    assert board["y"] + board["height"] <= hand["y"] or board["x"] + board["width"] <= hand["x"]
    for part in (".board", ".end-turn", ".players .foe", ".slot .title", ".clock"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
    step, spot = page.get_attribute(".stage", "data-step"), guest.middle("[data-walk]")
    page.touchscreen.tap(*spot)
    expect(page.locator(".inspector")).to_contain_text("Walk to")
    assert page.get_attribute(".stage", "data-step") == step
    with guest.acting():
        page.touchscreen.tap(*spot)

    while guest.my_turn() and not page.locator(".slot.ready").count():
        guest.end_turn()
    page.locator(".slot.ready").tap()
    card = page.locator(f'.unit[data-unit="{page.locator(".reticle").first.get_attribute("data-target")}"]')
    step = page.get_attribute(".stage", "data-step")
    card.tap()
    expect(page.locator(".outcomes")).to_contain_text("miss")
    assert page.get_attribute(".stage", "data-step") == step
    with guest.acting():
        card.tap()


def test_whoever_does_just_what_the_coach_says_wins(visit, expect):
    guest = visit()
    page, said = guest.page, set()
    guest.press("Play a guided first battle")
    while guest.my_turn():
        said.add(advice := page.locator(".coach p").inner_text())
        with guest.acting():
            if "ringed in green" in advice:
                page.locator(".slot[data-coached]").click()
                page.locator(".aim:not(.refused)", has_text="damage").first.click()
            elif "Press End turn" in advice:
                page.keyboard.press("e")
            else:
                cells = [one.get_attribute("data-walk") for one in page.locator("[data-walk]").all()]
                goals = [one.get_attribute("data-at") for one in page.locator(".token.foe:not(.dead)").all()]
                goals = ["4,4"] if "middle" in advice else goals
                best = min(cells, key=lambda cell: min(gap(cell, goal) for goal in goals))
                page.mouse.click(*guest.middle(f'[data-walk="{best}"]'))
    expect(page.locator("dialog.result h2")).to_have_text("Victory")
    assert any("clock" in advice for advice in said)


def gap(first, second):
    return max(abs(int(a) - int(b)) for a, b in zip(first.split(","), second.split(","), strict=True))


def test_a_lost_connection_shows_and_heals(visit, expect, tmp_path):
    with rig.serving(tmp_path) as site:
        guest = visit(site.url, flaky=True)
        guest.play_bot("random")
        site.stop()
        expect(guest.page.locator(".trouble")).to_be_visible()
        site.start(site.port)
        expect(guest.page.locator(".trouble")).to_be_hidden()
        guest.end_turn()
        guest.page.close()
