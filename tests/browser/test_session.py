"""One identity and one session, through two tabs and a failing network."""

import re
import secrets

import pytest

from tests.browser import rig

pytestmark = pytest.mark.slow

PASSWORD = "correct horse"


def register(player):
    name = f"Member {secrets.token_hex(3)}"
    player.send("account:register", {"name": name, "password": PASSWORD})
    player.page.reload()
    return name


def name_in(tab):
    return tab.page.locator("a.me bdi")


def invite(host):
    host.press("Play a friend")
    address = host.page.get_by_label("Invitation link").input_value()
    host.press("Close")
    return address


def friends_at_the_result(host, friend_of):
    friend = friend_of(invite(host))
    friend.press("Accept")
    host.page.wait_for_selector(".stage")
    host.resign()
    friend.page.wait_for_selector("dialog.result")
    return friend


def test_two_tabs_log_out_and_in_as_one_and_the_builder_follows_the_account(visit, expect):
    first = visit()
    name = register(first)
    first.follow("Teams")
    first.page.get_by_label("Team name").fill("Secret plan")
    second = first.another_tab()
    first.page.click("a.me")
    first.press("Log out")
    for tab in (first, second):
        expect(tab.page.get_by_role("region", name="Change of account")).to_contain_text(
            "You were logged out"
        )
    expect(name_in(second)).to_have_text(name_in(first).inner_text())
    guest = name_in(first).inner_text()
    second.play_bot("random")
    for tab in (first, second):
        tab.page.reload()
        expect(name_in(tab)).to_have_text(guest)
        assert tab.my_turn()
    second.resign()
    second.press("Close")
    second.follow("Teams")
    expect(second.page.get_by_label("Team name")).not_to_have_value("Secret plan")

    first.page.goto(f"{first.home}/#/account")
    first.log_in(name, PASSWORD)
    expect(second.page.get_by_label("Team name")).to_have_value("Secret plan")
    expect(second.page.get_by_role("alert").filter(has_text="Another tab")).to_contain_text(name)
    second.page.click("a.me")
    first.page.reload()
    expect(name_in(first)).to_have_text(name)
    expect(first.page.get_by_role("form", name="Name")).to_contain_text("the name that you log in with")


def test_a_password_changed_elsewhere_during_a_match_is_said(visit, expect):
    player, elsewhere = visit(), visit()
    name = register(player)
    elsewhere.page.click("a.me")
    elsewhere.log_in(name, PASSWORD)
    expect(name_in(elsewhere)).to_have_text(name)
    player.play_bot("random")
    elsewhere.call("account:password", {"old": PASSWORD, "new": PASSWORD * 2})
    expect(player.page.get_by_role("region", name="Change of account")).to_contain_text("logged out")
    expect(player.page.locator(".controls")).to_contain_text("Watching")
    expect(player.page).not_to_have_title(re.compile("Your turn"))


def test_a_search_shows_in_every_tab_ends_in_every_tab_and_outlasts_a_cut(visit, expect, relay):
    first = visit(relay.url)
    first.page.wait_for_selector(".level")
    second = first.another_tab()
    first.press("Rated match")
    second.press("Cancel")
    expect(first.page.locator("dialog.searching")).to_be_hidden()

    first.press("Rated match")
    second.page.goto(f"{second.home}/#/learn")
    expect(second.page.get_by_role("region", name="Search")).to_be_visible()
    first.blackout(relay, expect)
    assert first.call("account:get")["queued"]
    expect(first.page.locator("dialog.searching")).to_be_visible()

    relay.cut()
    expect(first.page.locator(".trouble")).to_be_visible()
    first.press("Cancel")
    relay.restore()
    expect(first.page.locator(".trouble")).to_be_hidden()
    assert not first.call("account:get")["queued"]

    first.press("Rated match")
    expect(second.page.get_by_role("region", name="Search")).to_be_visible()
    first.page.close()
    expect(second.page.get_by_role("region", name="Search")).to_be_hidden()


def test_a_link_outlasts_a_bot_match_follows_the_team_and_waits_for_its_host(visit, expect, relay, site):
    host = visit(relay.url)
    address = invite(host).replace(relay.url, site.url)
    bar = host.page.get_by_role("region", name="Open link")
    host.page.get_by_label("Your team").select_option("preset:omen")
    expect(bar).to_contain_text("You play Omen")
    host.play_bot("random")
    friend = visit(address)
    friend.press("Accept")
    expect(friend.page.get_by_role("status").filter(has_text="another match")).to_be_visible()
    friend.press("Stop waiting")
    host.resign()
    host.follow("Lobby")
    host.press("Play a friend")
    host.page.wait_for_selector("dialog input")

    relay.cut()
    host.press("Withdraw the link")
    expect(host.page.locator(".toast.error")).to_contain_text("no connection")
    friend.press("Accept")
    expect(friend.page.get_by_role("status").filter(has_text="is not connected")).to_be_visible()
    relay.restore()
    for player in (host, friend):
        expect(player.page.locator(".tag.kind")).to_have_text("Unrated")
    roles = [unit["role"].title() for unit in host.call("teams:list")["presets"]["omen"]["units"]]
    expect(host.page.locator(".team.ally .unit")).to_contain_text(roles)


def test_a_withdrawal_that_failed_is_offered_again(visit, expect, relay):
    host = visit(relay.url)
    host.press("Play a friend")
    host.page.wait_for_selector("dialog input")
    relay.cut()
    host.press("Withdraw the link")
    expect(host.page.locator(".toast.error")).to_be_visible()
    relay.restore()
    expect(host.page.locator(".trouble")).to_be_hidden()
    assert host.call("account:get")["invite"]
    host.press("Try again")
    expect(host.page.locator("dialog")).to_be_hidden()
    assert host.call("account:get")["invite"] is None


def test_an_offer_of_a_rematch_outlasts_a_cut_and_a_reload_but_not_a_search(visit, expect, relay, site):
    host = visit(relay.url)
    friend = friends_at_the_result(host, lambda address: visit(address.replace(relay.url, site.url)))
    expect(friend.page.locator("dialog.result")).to_contain_text(f"{name_in(host).inner_text()} resigned")
    relay.cut()
    friend.press("Rematch", exact=True)
    relay.restore()
    accept = host.page.get_by_role("button", name="Accept the rematch")
    expect(accept).to_be_visible()
    host.follow("Lobby")
    host.page.reload()
    expect(accept).to_be_visible()
    friend.follow("Lobby")
    friend.press("Rated match")
    expect(accept).to_be_hidden()
    friend.press("Cancel")


def test_a_silent_cut_shows_soon_and_a_retried_action_is_played_once(visit, expect, relay):
    player = visit(relay.url)
    player.play_bot("random")
    step = player.page.get_attribute(".stage", "data-step")
    relay.silence()
    player.page.click(rig.MY_TURN)
    expect(player.page.locator(".hand")).to_contain_text("sending…")
    expect(player.page.locator(".trouble")).to_be_visible(timeout=15_000)
    expect(player.page.locator(".toast.error")).to_be_visible()
    relay.restore()
    expect(player.page.locator(".trouble")).to_be_hidden()
    assert player.page.get_attribute(".stage", "data-step") == step
    with player.acting():
        player.press("Try again")
    relay.silence()
    expect(player.page.locator(".trouble")).to_be_visible(timeout=15_000)
    relay.restore()


def test_a_paused_match_between_ais_keeps_its_place_and_is_listed_when_over(visit, expect, relay):
    watcher = visit(relay.url, speed="slow")
    page = watcher.page
    watcher.follow("Watch")
    for side in ("ally", "foe"):
        page.locator(f".corner.{side} select").first.select_option("agent:random")
    watcher.press("Start the match")
    page.wait_for_selector('.stage:not([data-step="0"])')
    watcher.press("Log")
    page.keyboard.press(" ")
    expect(page.get_by_role("button", name="Resume")).to_be_visible()
    step, log = int(page.get_attribute(".stage", "data-step")), page.locator(".log").inner_text()
    page.wait_for_timeout(700)
    page.reload()
    watcher.press("Log")
    expect(page.locator(".log")).to_have_text(log, use_inner_text=True)
    watcher.blackout(relay, expect)
    for later in range(step, step + 8):
        expect(page.locator(".stage")).to_have_attribute("data-step", str(later))
        page.keyboard.press("n")

    match = page.url.split("/")[5]
    watcher.follow("Watch")
    watcher.press("Start the match")
    page.wait_for_selector(".stage")
    watcher.follow("Watch")
    expect(page.locator(f'a[href="#/replay/{match}"]')).to_contain_text("Stopped")


def test_a_replay_keeps_its_step_over_a_reload_and_a_failed_request_is_tried_again(visit, expect, relay):
    player = visit(relay.url)
    page = player.page
    player.play_bot("random")
    player.end_turn()
    player.resign()
    player.follow("Replay")
    player.press("Next action")
    page.reload()
    expect(page.locator(".stage")).to_have_attribute("data-step", "1")
    player.press("Start", exact=True)
    page.route("**/study/mind*", lambda route: route.abort(), times=1)
    player.press("AI's mind")
    player.press("Try again")
    expect(page.locator(".verdict")).to_be_visible()
    player.blackout(relay, expect)
    expect(page.locator(".stage")).to_have_attribute("data-step", "0")


def test_the_lobby_drops_a_deleted_players_lines_and_tells_guests_apart(visit, expect, relay):
    reader, twins = visit(relay.url), [visit(), visit()]
    reader.page.wait_for_selector(".chat")
    relay.cut()
    words = secrets.token_hex(4)
    for twin in twins:
        twin.send("account:rename", {"name": "Twin"})
        twin.send("chat:send", {"text": words})
    relay.restore()
    lines = reader.page.locator(".chat p", has_text=words)
    expect(lines).to_have_count(2)
    assert len({line.locator("b").inner_text() for line in lines.all()}) == 2
    twins[0].call("account:delete")
    expect(lines).to_have_count(1)
    expect(twins[0].page.get_by_role("region", name="Change of account")).to_contain_text("was deleted")


def test_a_lost_turn_is_logged_the_last_is_warned_of_and_an_outage_shows_on_the_clock(
    visit, expect, tmp_path
):
    with rig.running(tmp_path, "serve", "--turn-seconds", 6, "--missed-turns", 2) as site:
        player = visit(site.url, flaky=True)
        page = player.page
        player.play_bot("random")
        expect(page.locator(".log-clock")).to_contain_text(re.compile(r"\w+ loses the turn to the clock"))
        expect(page.locator(".lapses")).to_contain_text("you lose the match")
        site.stop()
        expect(page.locator(".clock")).to_have_text("0:00")
        site.start(site.port)
        expect(page.locator(".clock")).not_to_have_text("0:00")
        expect(page.locator("dialog.result")).to_contain_text("lost too many turns to the clock")
        page.close()
