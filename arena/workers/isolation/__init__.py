"""Outside bots in processes of their own. This guards against mistakes; it is no security sandbox.

`process` is the referee's end, and `bot` an agent on it. It asks the `nursery` for a `host`, which loads one
bot and forks for each game. A `worker` is a host that runs jobs of the server's instead.
"""
