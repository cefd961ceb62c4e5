"""A bot that plays on a server. Its code stays on your machine, so this is how strangers compete.

arena serve
python examples/remote_bot.py http://127.0.0.1:8000 --against random

`arena connect examples/first_bot.py` does the same with no script; write one for more control.
"""

import argparse
import asyncio

from first_bot import FirstBot

from arena import ArenaError
from arena.client import Client


async def main(url: str, against: str | None) -> None:
    async with Client(url, guest="First bot") as client:
        if against:
            match = await client.find_match("match:bot", {"agent": against})
        else:
            match = await client.find_match("queue:join")
        last = await client.play(FirstBot(), match)
        winner, reason = last["result"]["winner"], last["result"]["reason"]
        print("Drew" if winner is None else "Won" if winner == last["team"] else "Lost", f"({reason})")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Play one match on a server.")
    parser.add_argument("url")
    parser.add_argument("--against", help="one of the server's agents; without it, join the queue")
    arguments = parser.parse_args()
    try:
        asyncio.run(main(arguments.url, arguments.against))
    except ArenaError as error:
        raise SystemExit(f"error: {error}") from None
