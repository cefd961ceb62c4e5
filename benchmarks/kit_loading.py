"""What loading and fingerprinting a submission costs: python benchmarks/kit_loading.py"""

import os
import statistics
import tempfile
import time
from pathlib import Path

from arena.league.players import player_of

ROUNDS = 7
BOT = """import helper

WEIGHTS, DATA = "weights.npz", "data"

class Bot:
    def act(self, view):
        return view.legal_actions()[0]
"""


def submission(folder: Path, big_file: int, small_files: int) -> Path:
    """A bot, a helper of 400 lines and 1 MB of weights, with any data in a folder that the bot names."""
    (folder / "data").mkdir()
    (folder / "helper.py").write_text("".join(f"def plus_{n}(x):\n    return x + {n}\n" for n in range(200)))
    (folder / "weights.npz").write_bytes(os.urandom(1_000_000))
    with (folder / "data" / "big.dat").open("wb") as file:
        file.truncate(big_file)
    for number in range(small_files):
        (folder / "data" / f"{number}.dat").write_bytes(os.urandom(1000))
    (folder / "bot.py").write_text(BOT)
    return folder / "bot.py"


def milliseconds(big_file: int, small_files: int) -> float:
    """In a new folder, so that no digest is remembered."""
    with tempfile.TemporaryDirectory() as folder:
        bot = submission(Path(folder), big_file, small_files)
        began = time.perf_counter()
        player_of(bot).make(seed=0)
        return 1000 * (time.perf_counter() - began)


def main() -> None:
    cases = {"A usual one": (0, 0), "With a 1 GB file": (10**9, 0), "With 10,000 small files": (0, 10_000)}
    for name, sizes in cases.items():
        print(f"{name}: {statistics.median(milliseconds(*sizes) for _ in range(ROUNDS)):.0f} ms")


if __name__ == "__main__":
    main()
