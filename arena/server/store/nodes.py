"""Which nodes are alive, and what follows when none was."""

import time

from sqlalchemy import Connection, delete, func, insert, select, update

from arena.server.store import moves, notices
from arena.server.store.schema import nodes, presence, queue

BEAT_SECONDS = 1.0
SILENCE_SECONDS = 4.0


def beat(db: Connection, node_id: str, players: int) -> float:
    """Say that this node lives. After an outage, give its length back to the clocks, and return it."""
    now = time.time()
    alive = {"players": players, "seen_at": now}
    silence = now - (db.scalar(select(func.max(nodes.c.seen_at))) or now)
    is_new = not db.execute(update(nodes).where(nodes.c.id == node_id).values(alive)).rowcount
    if is_new:
        db.execute(insert(nodes).values(id=node_id, **alive))
    if silence > (BEAT_SECONDS * 1.5 if is_new else SILENCE_SECONDS):
        moves.extend_clocks(db, silence)
        notices.post(db, "clocks_extended")
        return silence
    # Not straight after an outage, when the other nodes have had no chance to speak.
    if db.execute(delete(nodes).where(nodes.c.seen_at < now - 2 * SILENCE_SECONDS)).rowcount:
        db.execute(delete(queue).where(queue.c.node.not_in(select(nodes.c.id))))
    return 0.0


def retire(db: Connection, node_id: str) -> None:
    """The row stays, to tell the next node when the outage began."""
    for table in (queue, presence):
        db.execute(delete(table).where(table.c.node == node_id))
    db.execute(update(nodes).where(nodes.c.id == node_id).values(players=0))


def online(db: Connection) -> int:
    alive = nodes.c.seen_at > time.time() - SILENCE_SECONDS
    return db.scalar(select(func.sum(nodes.c.players)).where(alive)) or 0
