"""What /metrics reports, beside prometheus_client's own figures for the process."""

from prometheus_client import Counter, Gauge, Histogram

_SECONDS = (0.001, 0.005, 0.02, 0.05, 0.25, 1, 5)

CONNECTIONS = Gauge("arena_connections", "Open connections.")
MATCHES = Gauge("arena_matches_followed", "Live matches in this node's cache.")
DROPPED = Counter("arena_connections_dropped", "Connections that the server refused or cut.", ["why"])
EVENT_SECONDS = Histogram("arena_event_seconds", "From an event to its answer.", ["event"], buckets=_SECONDS)
REFUSALS = Counter("arena_refusals", "Events refused.", ["code"])
ACTIONS = Counter("arena_actions", "Actions that this node stored.")
FINISHED = Counter("arena_matches_finished", "Matches that this node ended.", ["reason"])
COMMIT_SECONDS = Histogram("arena_commit_seconds", "Time for one group commit.", buckets=_SECONDS)
WORKERS = Gauge("arena_workers", "Worker processes, idle or at work.")
WAITING = Gauge("arena_jobs_waiting", "Jobs that wait for a worker.", ["lane"])
BOT_FAILURES = Counter("arena_bot_failures", "Decisions that raised, were illegal or came too late.")
