"""What python-socketio and python-engineio do by default, and this server must not."""

import asyncio
import gc
import json
import socket
import weakref
from contextlib import suppress

import aiohttp
import pytest
import socketio

from arena.server import hooks, messages, replies, transport
from arena.server.sessions import tell
from tests.server.harness import Player, until

BEHIND_PROXY = {"trusted_proxies": "127.0.0.1"}
KERNEL_BUFFERS = 16 * 2**20


def coming_from(address):
    return {"X-Forwarded-For": address}


async def test_events_named_connect_or_disconnect_run_nothing(lab):
    node = await lab.node()
    ann = await lab.player()
    for event in ("connect", "disconnect", "*", "message", "no:such"):
        assert await ann.refused(event, guest="Eve") == "unknown_event"
    assert (await ann.ok("account:get"))["player"]["id"] == ann.id
    assert list(node.sessions.by_user) == [ann.id]


async def test_sending_to_nobody_reaches_nobody(lab):
    node = await lab.node()
    ann = await lab.player()
    for nobody in (None, ""):
        tell(node.sessions.of(nobody), "chat:message", {})
    await ann.ok("account:get")
    assert ann.received == []


async def test_one_clients_events_are_handled_one_at_a_time_in_order(lab, monkeypatch):
    order = []

    async def slow_first(node, session, page):
        await asyncio.sleep(0.02 / page.limit)
        order.append(page.limit)

    monkeypatch.setitem(hooks.EVENTS, "history:get", hooks.Event(slow_first, messages.Page, replies.Reply, 1))
    await lab.node()
    ann = await lab.player()
    await asyncio.gather(*(ann.ok("history:get", limit=number) for number in range(1, 9)))
    assert order == list(range(1, 9))


async def test_nonsense_is_answered_and_the_connection_lives(lab):
    await lab.node()
    ann = await lab.player()
    for body in (
        '["account:get",{},{}]',
        '["account:get",null]',
        '["account:get",[]]',
        '["account:get",{"extra":1}]',
        '["match:bot",{"agent":"random","pace":NaN}]',
        '["match:bot",{"agent":"random","pace":1e999}]',
        '["chat:send",{"text":"\\ud800"}]',
        '["match:act",{"match":"a","seq":true,"action":{}}]',
        '["match:act",{"match":"a","seq":99999999999999999999,"action":{}}]',
        '["match:act",{"match":"a\\u0000","seq":0,"action":{}}]',
        '["teams:save",{"team":{"a":' + "[" * 500 + "]" * 500 + "}}]",
        "[" * 8000 + "]" * 8000,
        "[]",
        "[7,{}]",
        "{}",
        "[",
        "",
    ):
        assert (await ann.raw(body))["error"]["code"] == "malformed", body
    binary = await ann.raw('["account:get",{"_placeholder":true,"num":0}]', prefix="451-")
    assert "binary" in binary["error"]["message"]
    await ann.websocket.send_bytes(b"\x00\x01")
    for stray in ("4", "49", '431["an ack"]', '42/other,["account:get"]', '40{"guest":"Eve"}'):
        await ann.websocket.send_str(stray)
    assert (await ann.raw('["account:get"]'))["player"]["name"] == "Ann"


async def test_a_handler_that_raises_is_answered_without_its_details(lab, monkeypatch):
    async def broken(*_):
        raise KeyError("secret")

    lab.expects_tracebacks = True
    monkeypatch.setitem(hooks.EVENTS, "lobby:join", hooks.Event(broken, messages.Empty, replies.Reply, 1))
    await lab.node()
    answer = await (await lab.player()).call("lobby:join")
    assert answer["error"]["code"] == "internal"
    assert "secret" not in answer["error"]["message"]


async def test_failures_in_connecting_and_disconnecting_leak_nothing(lab, monkeypatch):
    def broken(*_):
        raise RuntimeError

    lab.expects_tracebacks = True
    node = await lab.node()
    ann = await lab.player()
    monkeypatch.setattr(node, "closed", broken)
    monkeypatch.setattr(node, "authenticate", broken)
    assert await lab.turned_away("Bob") == "internal"
    for player in lab.players:
        await player.leave()
    await ann.gone()
    server = node.transport.server
    await until(lambda: not (node.transport.connections or server.environ or server.eio.sockets))
    assert not server.manager.rooms


async def test_a_reader_that_stalls_is_cut_off_before_it_holds_much(lab):
    node = await lab.node()
    ann = await lab.player()
    ann.websocket._response.connection.transport.pause_reading()
    connection = node.sessions.of(ann.id)[0].connection
    sent = 0
    while not connection.closed:
        connection.send("6" + " " * 16_000)
        await asyncio.sleep(0)
        assert (sent := sent + 16_000) < 2 * transport.MAX_BACKLOG + KERNEL_BUFFERS
    await until(lambda: not node.transport.connections and not node.sessions.by_user)
    ann.reader.cancel()
    lab.players.remove(ann)


@pytest.mark.parametrize("ask", ['421["match:rules",{"match":"MATCH"}]', "5"])
async def test_so_is_one_that_stalls_and_asks_for_answers_or_upgrades(lab, monkeypatch, ask):
    node = await lab.node(events_per_second=10**6)
    ann = await lab.player()
    match = (await ann.ok("match:exhibit", bots=[{"agent": "random"}] * 2, pace=3))["match"]
    (wire := ann.websocket._response.connection.transport).pause_reading()
    connection = node.sessions.of(ann.id)[0].connection
    # Fixed, or the kernel may grow them late and swallow what is meant to stall the server.
    wire.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 16_000)
    connection.requests[0].get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 16_000)
    connection.send("6" + " " * 600_000)
    await until(lambda: connection.requests[0].get_write_buffer_size() > 200_000)
    monkeypatch.setattr(transport, "MAX_BACKLOG", 50_000)
    assert not connection.closed
    with suppress(ConnectionError):
        for _ in range(1000):
            await ann.websocket.send_str(ask.replace("MATCH", match))
    await until(lambda: not node.transport.connections, 20)
    ann.reader.cancel()
    lab.players.remove(ann)


async def poll_session(lab):
    async with lab.http.get(f"{lab.url}/socket.io/?EIO=4&transport=polling") as response:
        sid = json.loads((await response.text())[1:])["sid"]
    return f"{lab.url}/socket.io/?EIO=4&transport=polling&sid={sid}"


async def test_a_long_poller_that_stops_polling_is_cut_off_too(lab):
    node = await lab.node(auth_seconds=1000)
    await poll_session(lab)
    (connection,) = node.transport.connections.values()
    for _ in range(100):
        connection.send("2" + " " * 16_000)
    await until(lambda: not node.transport.connections and not node.transport.server.eio.sockets)


async def test_a_post_that_arrives_in_pieces_is_read_whole(lab):
    await lab.node()
    url = await poll_session(lab)

    async def pieces():
        yield b'40{"gue'
        await asyncio.sleep(0.05)
        yield b'st":"Ann"}'

    await lab.http.post(url, data=pieces(), headers={"Content-Length": "17"})
    async with lab.http.get(url) as response:
        assert (await response.text()).startswith('40{"sid"')


async def test_every_event_of_a_long_post_is_answered_in_order(lab):
    await lab.node()
    url = await poll_session(lab)
    events = [f'42{number}["match:unwatch"]' for number in range(300)]
    await lab.http.post(url, data="\x1e".join(['40{"guest":"Ann"}', *events]))
    async with lab.http.get(url) as response:
        answers = (await response.text()).split("\x1e")[1:]
    assert answers == [f'43{number}[{{"ok":true}}]' for number in range(300)]


@pytest.mark.parametrize("nonsense", ["", "x", "4" + "[" * 5000, '4{"a":1}', "9", "40[", "b!"], ids=range(7))
async def test_a_broken_frame_leaks_no_connection(lab, nonsense):
    node = await lab.node()
    websocket = await lab.websocket()
    await websocket.send_str(nonsense)
    await asyncio.sleep(0.05)
    await websocket.close()
    await until(lambda: not node.transport.connections and not node.transport.server.eio.sockets, 5)


async def test_an_event_sent_just_before_leaving_is_carried_out(lab):
    await lab.node()
    ann, bob = await lab.match()
    await ann.websocket.send_str(f"42{json.dumps(['match:resign', {'match': ann.updates[0]['match']}])}")
    ann.websocket._response.connection.transport.close()
    await bob.update(lambda update: update["result"])


@pytest.mark.parametrize("transports", [["polling"], ["polling", "websocket"], ["websocket"]])
async def test_the_official_python_client_plays_on_each_transport(lab, transports):
    await lab.node()
    client, updates = socketio.AsyncClient(handle_sigint=False, reconnection=False, http_session=lab.http), []
    client.on("match:update", updates.append)
    await client.connect(lab.url, auth={"guest": "Ann"}, transports=transports, wait_timeout=60)
    assert client.transport() == transports[-1]
    assert (await client.call("match:bot", {"agent": "random"}))["ok"]
    await until(lambda: updates and updates[-1]["legal"])
    assert sorted(update["seq"] for update in updates) == list(range(len(updates)))
    await lab.stop(lab.nodes[0])
    await until(lambda: not client.connected)


async def test_long_polling_can_be_turned_off(lab):
    await lab.node(websocket_only=True)
    async with lab.http.get(f"{lab.url}/socket.io/?EIO=4&transport=polling") as response:
        assert response.status == 400
    await lab.player()


async def test_a_connection_that_never_signs_in_or_is_refused_is_closed(lab):
    node = await lab.node()
    ann = await lab.player()
    node.settings.auth_seconds = 0.5
    silent, refused = Player(await lab.websocket()), Player(await lab.websocket())
    await refused.websocket.send_str('40{"token":"wrong"}')
    await poll_session(lab)
    await silent.gone()
    await refused.gone()
    await until(lambda: len(node.transport.connections) == len(node.transport.server.eio.sockets) == 1)
    await ann.ok("account:get")


async def test_events_before_signing_in_are_refused(lab):
    await lab.node()
    stranger = Player(await lab.websocket())
    lab.players.append(stranger)
    assert await stranger.refused("queue:join") == "not_allowed"


async def test_connections_are_capped_in_all_and_by_address(lab):
    node = await lab.node(max_connections=4, max_per_address=2, **BEHIND_PROXY)
    first = await lab.player(headers=coming_from("2001:db8::1"))
    await lab.player(headers=coming_from("2001:db8::2"))
    with pytest.raises(aiohttp.WSServerHandshakeError):
        await lab.player(headers=coming_from("2001:db8::3"))
    await lab.player(headers=coming_from("192.0.2.1"))
    await lab.player()
    with pytest.raises(aiohttp.WSServerHandshakeError):
        await lab.player()
    await first.leave()
    await until(lambda: len(node.transport.connections) == 3)
    await lab.player(headers=coming_from("2001:db8::3"))


@pytest.mark.parametrize(("settings", "believed"), [({}, "127.0.0.1"), (BEHIND_PROXY, "192.0.2.7")])
async def test_a_forwarded_address_is_believed_only_from_a_trusted_proxy(lab, settings, believed):
    node = await lab.node(**settings)
    ann = await lab.player(headers=coming_from("198.51.100.1, 192.0.2.7"))
    assert node.sessions.of(ann.id)[0].connection.address == believed


@pytest.mark.parametrize(
    ("hop", "address"),
    [
        ("203.0.113.8:51234", "203.0.113.8"),
        ("[2001:db8::1]:51234", "2001:db8::"),
        ("[2001:db8::1]", "2001:db8::"),
    ],
)
async def test_a_forwarded_address_may_have_a_port(lab, hop, address):
    node = await lab.node(**BEHIND_PROXY)
    ann = await lab.player(headers=coming_from(hop))
    assert node.sessions.of(ann.id)[0].connection.address == address


async def test_a_large_message_is_refused_and_a_huge_one_closes_the_connection(lab):
    await lab.node()
    ann = await lab.player()
    assert await ann.refused("chat:send", text="x" * 17_000) == "too_large"
    assert (await ann.raw('["chat:send",{"text":"' + "語" * 6000 + '"}]'))["error"]["code"] == "too_large"
    await ann.websocket.send_str("42" + " " * 70_000)
    await ann.gone()
    assert ann.websocket.close_code == aiohttp.WSCloseCode.MESSAGE_TOO_BIG


async def test_a_flood_is_refused_and_costs_others_nothing(lab):
    await lab.node(events_per_second=20)
    ann, bob = await lab.player(), await lab.player("Bob")
    answers = await asyncio.gather(*(ann.call("match:unwatch") for _ in range(200)))
    assert all(answer["ok"] for answer in answers[:35])
    assert {answer["error"]["code"] for answer in answers if not answer["ok"]} == {"rate_limited"}
    await bob.ok("account:get")
    await asyncio.sleep(0.1)
    await ann.ok("account:get")


async def test_a_flood_that_cannot_be_answered_closes_the_connection(lab):
    await lab.node(events_per_second=20)
    ann = await lab.player()
    with suppress(ConnectionError):
        for _ in range(200):
            await ann.websocket.send_str("49")
    await ann.gone()


HALF_SENT = [
    "",
    "GET / HTTP/1.1\r\nHost: x\r\n",
    *(
        f"POST {path} HTTP/1.1\r\nHost: x\r\nX-Forwarded-For: 192.0.2.1\r\n"
        "Content-Type: application/json\r\nContent-Length: 900\r\n\r\n{"
        for path in ("/study/frames", "/teams/check", "/socket.io/?EIO=4&transport=polling")
    ),
]


async def half_send(lab, text):
    reader, writer = await asyncio.open_connection(*lab.url.removeprefix("http://").split(":"))
    writer.write(text.encode())
    return reader, writer


async def test_half_sent_requests_are_cut_and_a_quiet_player_is_not(lab):
    await lab.node(request_seconds=0.2)
    ann = await lab.player()
    for reader, writer in [await half_send(lab, text) for text in HALF_SENT]:
        with suppress(ConnectionError):
            assert await asyncio.wait_for(reader.read(), 15) == b""
        writer.close()
    await ann.ok("account:get")


async def test_half_sent_uploads_count_against_their_address(lab):
    await lab.node(max_per_address=3, **BEHIND_PROXY)
    held = [await half_send(lab, text) for text in HALF_SENT[2:]]

    async def answers(address, status):
        async with lab.http.post(f"{lab.url}/teams/check", json={}, headers=coming_from(address)) as response:
            return response.status == status

    await until(lambda: answers("192.0.2.1", 429))
    assert await answers("192.0.2.2", 200)
    for _, writer in held:
        writer.close()
    await until(lambda: answers("192.0.2.1", 200))


async def test_pages_of_other_sites_cannot_connect_unless_allowed(lab):
    await lab.node(allowed_origins="https://friend.example")
    with pytest.raises(aiohttp.WSServerHandshakeError):
        await lab.player(headers={"Origin": "https://other.example"})
    await lab.player(headers={"Origin": "https://friend.example"})
    await lab.player(headers={"Origin": lab.url})


async def test_deflate_is_declined(lab):
    await lab.node()
    async with await lab.websocket(compress=15) as websocket:
        assert websocket.compress == 0


async def test_heartbeats_keep_a_client_and_drop_a_silent_one(lab):
    node = await lab.node()
    node.transport.server.eio.ping_interval = 0.05
    ann = await lab.player()
    await until(lambda: ann.pings >= 2)
    await ann.ok("account:get")
    node.transport.server.eio.ping_timeout = 0.2
    ann.websocket.send_str = lambda text: asyncio.sleep(0)
    await ann.gone()
    await until(lambda: not node.sessions.by_user)


async def test_a_closed_connection_holds_no_session_and_nothing_holds_it(lab):
    node = await lab.node()
    node.transport.server.eio.ping_interval = (
        1  # The task that sends the next ping holds the socket till then.
    )
    await lab.player()  # Engine.IO's task for heartbeats starts in the first one's context, and keeps it.
    gc.disable()
    try:
        ann = await lab.player()
        session = weakref.ref(node.sessions.of(ann.id)[0])
        connection = weakref.ref(session().connection)
        await ann.leave()
        await until(lambda: session() is None)
    finally:
        gc.enable()
    # Engine.IO ends a WebSocket with an exception, which leaves the rest in a cycle.
    await until(lambda: gc.collect() >= 0 and connection() is None)
