"""What every HTTP request passes: who it is from, and the bounds on clients that send or read slowly."""

import ipaddress
import re
import time
from collections import Counter
from typing import Any

from aiohttp import web
from aiohttp.typedefs import Handler

from arena.server import metrics
from arena.server.settings import Settings

PROXIES = web.AppKey("trusted_proxies", list[Any])
# Some proxies forward "203.0.113.8:51234" or "[2001:db8::1]:51234".
_PORT = re.compile(r"^(?:([0-9.]+)|\[(.+)\])(?::[0-9]+)?$")


def is_loopback(address: str) -> bool:
    return ipaddress.ip_address(address).is_loopback


def address_of(request: web.Request) -> str:
    """The nearest address that is not a trusted proxy: a client can write anything further left."""
    address = ipaddress.ip_address(request.remote or "0.0.0.0")
    hops = ",".join(request.headers.getall("X-Forwarded-For", ())).split(",")
    while hops and any(address in network for network in request.app.get(PROXIES, ())):
        try:
            address = ipaddress.ip_address(_PORT.sub(r"\1\2", hops.pop().strip()))
        except ValueError:
            break
    address = getattr(address, "ipv4_mapped", None) or address
    if address.version == 6 and not address.is_loopback:
        # One subscriber has a whole /64.
        address = ipaddress.IPv6Network((int(address), 64), strict=False).network_address
    return str(address)


class Door:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._uploads: Counter[str] = Counter()
        self._served: dict[Any, web.Request] = {}
        self._waited_for: dict[Any, float] = {}

    @web.middleware
    async def admit(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        address = address_of(request)
        wire, uploads = request.protocol, Counter({address: request.body_exists})
        if request.body_exists and self._is_crowded(address):
            metrics.DROPPED.labels("full").inc()
            raise web.HTTPTooManyRequests(text="too many uploads at once\n")
        self._uploads += uploads
        self._served[wire] = request
        self._waited_for.pop(wire, None)
        try:
            return await handler(request)
        finally:
            self._uploads -= uploads
            del self._served[wire]
            self._waited_for.pop(wire, None)

    def _is_crowded(self, address: str) -> bool:
        if self._uploads.total() >= self._settings.max_connections:
            return True
        return self._uploads[address] >= self._settings.max_per_address and not is_loopback(address)

    def cut_slow(self, server: web.Server) -> None:
        """Cut the sockets that have owed a request, the rest of one, or room for its answer, for too long."""
        now = time.monotonic()
        self._waited_for = {
            wire: self._waited_for.get(wire, now)
            for wire in server.connections
            if wire not in self._served or not self._served[wire].content.is_eof()
        }
        for wire, since in self._waited_for.items():
            if now - since > self._settings.request_seconds and wire.transport:
                wire.transport.abort()
