#!/usr/bin/env python3
"""Set Arena up in .venv, if that is still to do, and run it.

python run.py [options of arena serve]    start the game and open it in the browser
python run.py test [options of pytest]    run the tests
python run.py lint                        run ruff, mypy and, with Node.js, Biome
"""

import contextlib
import hashlib
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
INTERPRETER = "Scripts/python.exe" if os.name == "nt" else "bin/python"
PYTHON = str(VENV / INTERPRETER)
VERSION = (ROOT / ".python-version").read_text().strip()
PIP_INSTALL = ("pip", "install", "-qq", "--disable-pip-version-check")  # errors only
NPM = shutil.which("npm")


def run(*words: str, python: str = PYTHON) -> None:
    """Run a module of the environment, and stop if it fails."""
    process = subprocess.Popen([python, "-m", *words], cwd=ROOT)
    while process.poll() is None:
        # Ctrl-C reaches the child too, which needs a moment to shut down.
        with contextlib.suppress(KeyboardInterrupt):
            process.wait()
    if process.returncode:
        sys.exit(process.returncode)


def has_environment() -> bool:
    """Whether .venv is there, with pip and the Python that .python-version names."""
    asking = [PYTHON, "-m", "pip", "--version"]
    return (
        Path(PYTHON).exists()
        and f"(python {VERSION})" in subprocess.run(asking, capture_output=True, text=True).stdout
    )


def create_environment() -> None:
    if sys.version.startswith(f"{VERSION}."):
        venv.create(VENV, clear=True, with_pip=True)
        return
    print(f"Arena runs on Python {VERSION}: uv will find it on this machine, or download it.", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        venv.create(folder, with_pip=True)
        helper = str(Path(folder) / INTERPRETER)
        run(*PIP_INSTALL, "uv", python=helper)
        run("uv", "venv", "--quiet", "--clear", "--seed", "--python", VERSION, str(VENV), python=helper)


def install(extra: str = "") -> None:
    stamp = VENV / f"installed-{extra or 'game'}"
    wanted = hashlib.sha256(bytes(ROOT) + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    if stamp.exists() and stamp.read_text() == wanted:
        return
    print(f"Installing Arena into {VENV}. This happens once.", flush=True)
    if not has_environment():
        create_environment()
    target = f".[{extra}]" if extra else "."
    # Where a library's newest release has no wheel, an older one that has is better than a build.
    run(*PIP_INSTALL, "--prefer-binary", "--editable", target)
    stamp.write_text(wanted)


def install_js() -> None:
    stamp, wanted = ROOT / "node_modules" / ".installed", (ROOT / "package.json").read_bytes()
    if NPM and not (stamp.exists() and stamp.read_bytes() == wanted):
        subprocess.run([NPM, "install", "--silent", "--no-package-lock", "--no-audit"], cwd=ROOT, check=True)
        stamp.write_bytes(wanted)


def lint_js() -> None:
    if not NPM:
        sys.exit("The JavaScript was not checked: Biome needs Node.js.")
    install_js()
    sys.exit(subprocess.run([NPM, "run", "--silent", "lint"], cwd=ROOT).returncode)


def main(words: list[str]) -> None:
    if words[:1] == ["test"]:
        install("dev")
        install_js()  # Without Node.js, the two tests that need it are skipped.
        # Some tests press Ctrl-C, which children would ignore if a shell started this in the background.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        run("pytest", "--numprocesses=auto", "--maxprocesses=4", "--dist=loadfile", *words[1:])
    elif words == ["lint"]:
        install("dev")
        run("ruff", "check")
        run("ruff", "format", "--check")
        run("mypy")
        lint_js()
    else:
        install()
        run("arena", "serve", "--open", *words)


if __name__ == "__main__":
    main(sys.argv[1:])
