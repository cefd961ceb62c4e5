import asyncio
import inspect
import os
import secrets
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from tests.server.harness import Lab, free_port


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    """Run `async def` tests, each on a loop of its own, and stop whatever their lab started."""
    if not inspect.iscoroutinefunction(pyfuncitem.obj):
        return None
    arguments = {name: pyfuncitem.funcargs[name] for name in inspect.signature(pyfuncitem.obj).parameters}

    async def run():
        try:
            await pyfuncitem.obj(**arguments)
        finally:
            await pyfuncitem.funcargs["lab"].close()

    with asyncio.Runner(loop_factory=_loop_factory()) as runner:
        runner.run(run())
    return True


def _loop_factory():
    if os.name == "nt":
        return None
    import uvloop

    return uvloop.new_event_loop


@pytest.fixture
def lab(tmp_path, caplog):
    lab = Lab(tmp_path)
    yield lab
    tracebacks = [record for record in caplog.get_records("call") if record.exc_info]
    assert lab.expects_tracebacks or not tracebacks, "the server logged a traceback"


class PostgreSQL:
    """A throwaway cluster on loopback."""

    def __init__(self, programs, folder):
        self.programs, self.folder, self.port = programs, folder, free_port()
        # PostgreSQL refuses to run as root.
        self.user = "postgres" if os.name == "posix" and os.geteuid() == 0 else None
        if self.user:
            shutil.chown(folder, self.user)
        self.run("initdb", "-D", folder, "-U", "arena", "-A", "trust", "-E", "UTF8", "--no-sync")
        (folder / "pg_hba.conf").write_text(
            "host all arena 127.0.0.1/32 trust\nhost all all 127.0.0.1/32 md5\n"
        )
        self.address = ("-h", "127.0.0.1", "-p", self.port, "-U", "arena")

    def run(self, program, *arguments):
        command = [self.programs / program, *map(str, arguments)]
        subprocess.run(command, user=self.user, cwd=self.folder, check=True, stdout=subprocess.DEVNULL)

    def start(self):
        options = f"-p {self.port} -c listen_addresses=127.0.0.1 -c unix_socket_directories=''"
        self.run("pg_ctl", "start", "-w", "-D", self.folder, "-l", self.folder / "log", "-o", options)

    def stop(self):
        self.run("pg_ctl", "stop", "-D", self.folder, "-m", "immediate")

    def sql(self, statement):
        self.run("psql", *self.address, "-c", statement, "postgres")

    def new_database(self, encoding="UTF8"):
        name = f"test_{secrets.token_hex(4)}"
        self.run("createdb", *self.address, "-E", encoding, "--locale", "C", "-T", "template0", name)
        return f"postgresql://arena@127.0.0.1:{self.port}/{name}"


@pytest.fixture(scope="session")
def postgresql():
    pytest.importorskip("psycopg", reason="needs the postgres extra")
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if found is None:
        pytest.skip("PostgreSQL's server programs are not installed")
    with tempfile.TemporaryDirectory() as folder:
        cluster = PostgreSQL(Path(found).resolve().parent, Path(folder))
        cluster.start()
        yield cluster
        cluster.stop()
