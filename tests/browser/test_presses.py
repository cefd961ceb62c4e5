"""A double click or tap on whatever sends does it once, and nothing that a person made is lost."""

import json
import secrets
from collections import Counter

import pytest

import arena
from tests.browser import rig

pytestmark = pytest.mark.slow

DEVICES = pytest.mark.parametrize("device", [rig.DESKTOP, rig.PHONE], ids=["mouse", "touch"])


class Doubler:
    """Presses twice, with the second press after the answer to the first, and counts what the page sends."""

    def __init__(self, player, expect):
        self.player, self.page, self.expect, self.sent = player, player.page, expect, Counter()
        self.touch = self.page.evaluate("navigator.maxTouchPoints > 0")
        self.page.on("websocket", lambda socket: socket.on("framesent", self._count))
        self.page.on(
            "request", lambda request: self.sent.update([request.url.split("/", 3)[3].split("?")[0]])
        )
        self.page.reload()

    def _count(self, frame):
        if frame.startswith("42"):
            self.sent[json.loads(frame[frame.index("[") :])[0]] += 1

    def press(self, name, event=None, times=1):
        button = (
            self.page.get_by_role("button", name=name, exact=True).last if isinstance(name, str) else name
        )
        button.click(trial=True)
        box, self.sent = button.bounding_box(), Counter()
        spot = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        for count in (1, 2):
            if self.touch:
                self.page.touchscreen.tap(*spot)
            else:
                self.page.mouse.move(*spot)
                self.page.mouse.down(click_count=count)
                self.page.mouse.up(click_count=count)
            self.page.wait_for_timeout(60 if count == 1 else 400)
        assert not event or self.sent[event] == times, self.sent
        assert self.sent["match:act"] == (event == "match:act")
        assert self.page.locator(".toast.error").all_inner_texts() == []

    def mode(self, name):
        return self.page.locator(".mode", has_text=name)


@DEVICES
def test_each_button_of_a_match_against_a_bot(visit, expect, device):
    twice = Doubler(visit(device=device), expect)
    player, page = twice.player, twice.page
    twice.press(page.locator(".level").first, "match:bot")
    assert player.my_turn()
    twice.press("End turn", "match:act")
    twice.press("Chat")
    page.get_by_label("Message").fill("gl")
    twice.press("Send", "chat:send")
    expect(page.locator(".chat")).to_contain_text("Anyone can read")
    twice.press("Resign")
    twice.press("Resign", "match:resign")
    twice.press("Rematch", "match:rematch")
    for start in ("Fight", "Play a guided first battle"):
        player.resign()
        player.follow("Lobby")
        if start == "Fight":
            twice.press(twice.mode("Pick an AI"))
            page.locator("dialog select").first.select_option("agent:tactician")
            expect(page.locator("dialog .field small")).to_have_count(5)
        twice.press(start, "match:bot")
    player.resign()
    player.follow("Lobby")
    player.follow("Watch")
    twice.press("Start the match", "match:exhibit")


@DEVICES
def test_each_button_that_finds_a_person(visit, expect, device):
    host = Doubler(visit(device=device), expect)
    host.press(host.mode("Rated match"), "queue:join")
    expect(host.page.locator("dialog.searching")).to_be_visible()
    host.press("Cancel", "queue:leave")
    host.press(host.mode("Play a friend"), "invite:create")
    host.press("Withdraw the link", "invite:cancel")
    host.press(host.mode("Play a friend"), "invite:create")
    friend = Doubler(visit(host.page.get_by_label("Invitation link").input_value(), device=device), expect)
    friend.press("Accept", "invite:accept")
    friend.player.call("chat:send", {"text": "hi", "match": friend.page.url.split("/")[5]})
    host.press(host.page.locator(".tabs button").last)
    host.press(host.page.locator(".mute"), "chat:mute")
    host.player.resign()
    host.press("Rematch", "match:rematch")
    host.press("Rematch offered. Withdraw it", "invite:cancel")
    host.press("Rematch", "match:rematch")
    friend.press("Accept the rematch", "match:rematch")
    host.page.wait_for_selector(".hand")
    host.page.click("a.me")
    host.press("Unmute", "chat:mute")


@DEVICES
def test_each_button_of_an_account_and_of_the_builder(visit, expect, device):
    twice = Doubler(visit(device=device), expect)
    player, page, name = twice.player, twice.page, secrets.token_hex(4)
    player.follow("Teams")
    twice.press("Save", "teams:save")
    twice.press("Test against the presets", "teams/test")
    twice.press("Delete")
    twice.press("Delete", "teams:delete")
    twice.press("Save and play", "teams:save")
    page.click("a.me")
    page.get_by_label("New name").fill(name)
    twice.press("Rename", "account:rename")
    page.get_by_label("Password of at least").fill("correct horse")
    twice.press("Register", "account:register")
    page.get_by_label("Current password").fill("correct horse")
    page.get_by_label("New password").fill("better horse")
    twice.press("Change password", "account:password")
    twice.press("Log out", "account:logout")
    form = page.get_by_role("form", name="Log in")
    form.get_by_label("Name").fill(name)
    form.get_by_label("Password").fill("better horse")
    twice.press("Log in")
    expect(page.locator("h1")).to_have_text(name)
    twice.press("Delete this account")
    page.locator("dialog").get_by_label("Password").fill("better horse")
    twice.press("Delete for good", "account:delete")
    expect(page.locator(".profile")).to_contain_text("A guest")


def test_each_button_that_labels(visit, expect, tmp_path):
    with rig.running(tmp_path, "label", "samples.jsonl", "--no-open", "--seed", 1) as site:
        twice = Doubler(visit(site.url), expect)
        page = twice.page
        for button in (".suggestions > button", ".choices button", ".end-turn"):
            twice.press(page.locator(button).first, "label/choose")
        for verb in ("skip", "undo"):
            twice.press(page.locator(".suggestions .row button", has_text=verb), f"label/{verb}")
        expect(page.locator("[data-total]")).to_have_text("3 samples")


def test_the_builder_asks_before_replacing_a_team_and_undoes_any_edit(visit, expect, tmp_path):
    player = visit()
    page, carried = player.page, player.page.locator(".carried h3")
    player.follow("Teams")
    page.get_by_label("Start from").select_option("Preset: Vanguard")
    page.locator(".carried-head > button").first.click()
    expect(carried).to_have_count(6)
    mine = carried.all_inner_texts()
    player.press("Save", exact=True)
    expect(page.locator(".toast")).to_contain_text("Saved")

    page.locator(".roles button[aria-pressed=false]").first.click()
    page.get_by_label("Start from").select_option("Preset: Vanguard")
    page.reload()
    player.press("Undo")
    page.keyboard.press("Control+z")
    expect(carried).to_have_text(mine)
    for _ in range(2):
        player.press("Redo")
    player.press("Save", exact=True)
    player.press("Keep both")
    expect(page.get_by_label("Team name")).to_have_value("My Vanguard 2")
    slots = {team["name"]: len(team["units"][0]["abilities"]) for team in player.call("teams:list")["teams"]}
    assert slots == {"My Vanguard": 6, "My Vanguard 2": 7}

    page.get_by_label("Team name").fill("My Vanguard")
    player.press("Save", exact=True)
    player.press("Replace", exact=True)
    expect(page.locator("dialog")).to_be_hidden()
    assert [len(team["units"][0]["abilities"]) for team in player.call("teams:list")["teams"]] == [7, 7]

    page.get_by_label("Team name").fill(" ")
    with page.expect_download() as download:
        player.press("Export")
    download.value.save_as(tmp_path / "unnamed.json")
    assert arena.check_team(tmp_path / "unnamed.json")["name"] == "My team"
