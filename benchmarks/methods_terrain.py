"""Generated maps, and the terrain methods on large grids.

python benchmarks/methods_terrain.py [--maps 10000]
"""

import argparse
import time

import numpy as np

from arena.engine.terrain.maps import STYLES, make_map
from arena.engine.terrain.regions import find_regions
from arena.engine.terrain.routes import find_routes
from arena.engine.terrain.strongpoints import find_strongpoints
from arena.engine.terrain.survey import Survey


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--maps", type=int, default=10_000)
    styles = list(STYLES)[1:]
    each = parser.parse_args().maps // len(styles)
    make_map(styles[0])
    for style in styles:
        began = time.process_time()
        maps = [make_map(style, seed) for seed in range(each)]
        spent = time.process_time() - began
        surveys = [Survey.of(walls) for walls in maps]
        print(
            f"{style}: {each} maps, {sum(one.is_connected for one in surveys)} connected, "
            f"{sum(one.is_fair for one in surveys)} fair, {len(set(map(str, maps)))} different, "
            f"{np.mean([*map(len, maps)]):.0f} walls on average, {1000 * spent / each:.2f} ms each"
        )
    rng = np.random.default_rng(0)
    for share in (0.4, 0.5, 0.8):  # near 0.4, regions are at their most ragged
        is_open = rng.random((4096, 4096)) < share
        began = time.process_time()
        total = find_regions(is_open).total
        print(f"4096 x 4096, {share:.0%} open: {total:,} regions in {time.process_time() - began:.2f} s")
    worth = rng.random((4096, 4096)) - 0.9
    began = time.process_time()
    total = len(find_strongpoints(worth, 8))
    print(f"4096 x 4096, 10% candidates: {total:,} strongpoints in {time.process_time() - began:.2f} s")
    is_open = rng.random((256, 256)) < 0.8
    points = find_strongpoints(is_open * rng.random(is_open.shape), 24)
    began = time.process_time()
    total = len(find_routes(np.where(is_open, 1.0, np.inf), points))
    print(f"256 x 256, {len(points)} points: {total} routes in {time.process_time() - began:.2f} s")


if __name__ == "__main__":
    main()
