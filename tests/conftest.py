import importlib.util
import os
import subprocess
import sys

import hypothesis
import pytest

# Tests run side by side, and PyTorch's threads spin while they wait for a core.
os.environ["OMP_NUM_THREADS"] = "1"
hypothesis.settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=60
)
hypothesis.settings.load_profile("seeded")
if not importlib.util.find_spec("torch"):  # which has no build for some machines
    collect_ignore = [
        "ai/test_champion.py", "ai/test_mlp.py", "training/test_imitation.py", "training/test_selfplay.py",
        "training/test_reinforcement.py", "training/test_own_networks.py", "test_stored.py",
    ]  # fmt: skip


@pytest.fixture
def run_arena(tmp_path):
    """Run the `arena` command in a scratch folder. It must end as expected, and without a traceback."""

    def run(*words, fails=False):
        command = [sys.executable, "-m", "arena", *map(str, words)]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=600)
        assert bool(done.returncode) == fails, done.stderr
        assert "Traceback" not in done.stderr
        return done.stderr if fails else done.stdout

    return run
