"""The client's files and JSON answers, compressed and under a strict content security policy."""

import functools
import gzip
import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import orjson
from aiohttp import web
from aiohttp.typedefs import Handler

from arena.errors import ArenaError

WEB = Path(__file__).parent.parent / "web"
# Not `mimetypes`, which on Windows can call a script text/plain.
_TYPES = {
    ".html": "text/html; charset=utf-8",
    ".css": "text/css; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".txt": "text/plain; charset=utf-8",
    ".svg": "image/svg+xml",
    ".woff2": "font/woff2",
}
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; font-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",
    "Vary": "Accept-Encoding",
}

routes = web.RouteTableDef()


class Packed(NamedTuple):
    """A response's body, ready to be sent any number of times."""

    plain: bytes
    zipped: bytes
    content_type: str
    tag: str

    def response(self, request: web.Request) -> web.Response:
        headers = _HEADERS | {"Content-Type": self.content_type, "ETag": self.tag}
        if request.method != "POST" and request.headers.get("If-None-Match") == self.tag:
            return web.Response(status=304, headers=headers)
        if "gzip" in request.headers.get("Accept-Encoding", ""):
            return web.Response(body=self.zipped, headers=headers | {"Content-Encoding": "gzip"})
        return web.Response(body=self.plain, headers=headers)


def pack(body: bytes, content_type: str) -> Packed:
    tag = f'W/"{hashlib.sha256(body).hexdigest()[:20]}"'
    return Packed(body, gzip.compress(body, 5), content_type, tag)


def pack_json(value: Any) -> Packed:
    return pack(orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY), "application/json")


def pack_answer(work: Callable[[], dict[str, Any]]) -> Packed:
    return pack_json({"ok": True, **work()})


def refuse(request: web.Request, error: Exception | str, **details: Any) -> web.Response:
    """In the form of a socket event's refusal. The status is 200, since a browser logs any other as a fault."""
    return pack_json({"ok": False, "error": {"code": "refused", "message": str(error)} | details}).response(
        request
    )


def refusing(handler: Handler) -> Handler:
    """Make a route answer an ArenaError with a refusal."""

    @functools.wraps(handler)
    async def route(request: web.Request) -> web.StreamResponse:
        try:
            return await handler(request)
        except ArenaError as error:
            return refuse(request, error)

    return route


@functools.cache
def files() -> dict[str, Packed]:
    """Every file of the client. Requests are looked up here, so no path of theirs reaches the disk."""
    return {
        path.relative_to(WEB).as_posix(): pack(path.read_bytes(), _TYPES[path.suffix])
        for path in WEB.rglob("*")
        if path.suffix in _TYPES
    }


@routes.get("/web/{name:.+}")
async def client_file(request: web.Request) -> web.Response:
    if found := files().get(request.match_info["name"]):
        return found.response(request)
    raise web.HTTPNotFound
