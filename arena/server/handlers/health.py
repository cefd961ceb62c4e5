"""What a host watches, and the node's own upkeep."""

import prometheus_client
from aiohttp import web

from arena.server import metrics
from arena.server.hooks import every
from arena.server.node import NODE, Node
from arena.server.store import nodes, sweeping

routes = web.RouteTableDef()


@routes.get("/healthz")
async def health(request: web.Request) -> web.Response:
    node = request.app[NODE]
    if node.in_touch and node.transport.accepting:
        return web.Response(text="ok\n")
    return web.Response(status=503, text="the database does not answer, or the server is stopping\n")


@routes.get("/metrics")
async def report(request: web.Request) -> web.Response:
    node = request.app[NODE]
    metrics.CONNECTIONS.set(len(node.transport.connections))
    metrics.MATCHES.set(len(node.referee.cache))
    node.workers.report()
    headers = {"Content-Type": prometheus_client.CONTENT_TYPE_LATEST}
    return web.Response(body=prometheus_client.generate_latest(), headers=headers)


@every(nodes.BEAT_SECONDS)
async def beat(node: Node) -> None:
    await node.beat()


@every(1)
async def cut_slow_clients(node: Node) -> None:
    node.cut_slow_clients()


@every(60)
async def sweep(node: Node) -> None:
    await node.db.write(sweeping.sweep)
