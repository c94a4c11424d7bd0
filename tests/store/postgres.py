"""A real PostgreSQL server on loopback, in a temporary folder."""

import os
import secrets
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import psycopg

from tests.support.browser import free_port
from tests.support.chat import until

PASSWORD = "a-database-password"
USER = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root


def program(name):
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"), key=lambda path: float(path.parent.name), reverse=True)
    found = shutil.which(name, path=os.pathsep.join([os.environ["PATH"], *map(str, debian), "/usr/sbin"]))
    assert found, f"{name} is not installed. Run: sudo apt-get install postgresql nginx-light"
    return found


class PostgresServer:
    def __init__(self, durable=False):
        self.folder, self.port, self.durable = Path(tempfile.mkdtemp(prefix="glassloop-pg-")), free_port(), durable
        (self.folder / "password").write_text(PASSWORD)
        if USER:
            for path in (self.folder, self.folder / "password"):
                shutil.chown(path, USER)
        options = ["-U", "glassloop", "--pwfile=password", "-A", "password", "-E", "UTF8", "--no-locale", "--no-sync"]
        initdb = [program("initdb"), "-D", "data", *options]
        subprocess.run(initdb, cwd=self.folder, user=USER, check=True, stdout=subprocess.DEVNULL)
        self.start()

    def url(self, name):
        return f"postgresql://glassloop:{PASSWORD}@127.0.0.1:{self.port}/{name}"

    def new_database(self, options=""):
        name = f"test_{secrets.token_hex(4)}"
        self.sql(f"CREATE DATABASE {name} {options}")
        return self.url(name)

    def sql(self, text, url=None):
        with psycopg.connect(url or self.url("postgres"), autocommit=True) as connection:
            cursor = connection.execute(text)
            return cursor.fetchall() if cursor.description else None

    def start(self):
        options = ["-h", "127.0.0.1", "-p", str(self.port), "-k", "", "-N", "200", *([] if self.durable else ["-F"])]
        with (self.folder / "log").open("a") as log:
            command = [program("postgres"), "-D", "data", *options]
            self.process = subprocess.Popen(command, cwd=self.folder, user=USER, stderr=log)
        until(self._answers)

    def stop(self, crash=False):
        self.process.send_signal(signal.SIGQUIT if crash else signal.SIGINT)
        self.process.wait()

    def close(self):
        self.stop(crash=True)
        shutil.rmtree(self.folder)

    def _answers(self):
        assert self.process.poll() is None, (self.folder / "log").read_text()
        try:
            return self.sql("SELECT 1")
        except psycopg.OperationalError:
            return False
