"""Time each feature through Python, the command line, the socket and the browser, and print one table.

    python -m benchmarks.interfaces [--seed N] [FEATURE or INTERFACE ...]

It takes about a quarter of an hour, and needs the dev extra and Chromium.
"""

import argparse
import os
import secrets
import sys
import tempfile
from pathlib import Path

from benchmarks.interfaces import in_browser, in_python, in_shell, over_socket
from benchmarks.interfaces.inputs import FEATURES, Inputs
from benchmarks.interfaces.stopwatch import Reading

INTERFACES = {"python": in_python, "shell": in_shell, "socket": over_socket, "browser": in_browser}
HEADINGS = ("Feature, in seconds", "Python", "Command line", "Socket", "Browser", "Growth", "MB")


def row(by_interface: list[list[Reading]]) -> list[str]:
    """The usual size's time in each; then, for ten times the size, the worst growth in time and the most memory."""
    times = [f"{float(f'{pair[0].seconds:.2g}'):g}" if pair else "" for pair in by_interface]
    pairs = [pair for pair in by_interface if pair]
    growth = max((large.seconds / usual.seconds for usual, large in pairs), default=0)
    return [*times, f"{growth:.0f}×", str(max((large.megabytes for _, large in pairs), default=0))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("names", nargs="*", help=", ".join([*FEATURES, *INTERFACES]))
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6))
    options = parser.parse_args()
    if unknown := set(options.names) - {*FEATURES, *INTERFACES}:
        parser.error(f"no feature or interface is called {', '.join(unknown)}")
    features = [name for name in FEATURES if name in options.names] or list(FEATURES)
    interfaces = [name for name in INTERFACES if name in options.names] or list(INTERFACES)
    readings: dict[tuple[str, str], list[Reading]] = {}
    with tempfile.TemporaryDirectory() as folder:
        for scale in (1, 10):
            inputs = Inputs(Path(folder, str(scale)), scale, options.seed)
            for interface in interfaces:
                for feature, reading in INTERFACES[interface].measure(inputs, features):
                    readings.setdefault((feature, interface), []).append(reading)
                    print(f"{scale:2}× {feature}, {interface}: {reading}", file=sys.stderr)
    print(
        f"Seed {options.seed}, {os.cpu_count()} cores.\n\n| {' | '.join(HEADINGS)} |\n{'|---' * len(HEADINGS)}|"
    )
    for feature in features:
        cells = row([readings.get((feature, interface), []) for interface in INTERFACES])
        print(f"| {FEATURES[feature].label} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
