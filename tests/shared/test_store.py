import asyncio
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import text

from browserbridge_shared.errors import BridgeError
from browserbridge_shared.settings import SettingsError
from browserbridge_shared.store import Store
from tests.support.processes import free_port

REVISION = """
from alembic import op
revision, down_revision = {name!r}, {before!r}
def upgrade():
    {body}
"""
NOTES = 'op.execute("CREATE TABLE notes (number INTEGER)")'
ADD_TEXT = """op.execute("ALTER TABLE notes ADD COLUMN words TEXT DEFAULT 'none'")"""


@pytest.fixture
def schema(tmp_path):
    """`schema(body, ...)` has one revision for each body."""

    def make(*bodies, owner="test"):
        folder = tmp_path / f"100% {owner}, {abs(hash(bodies))}"
        folder.mkdir(exist_ok=True)
        before = None
        for number, body in enumerate(bodies, 1):
            name = f"{owner}_{number:04}_step"
            (folder / f"{name}.py").write_text(REVISION.format(name=name, before=before, body=body))
            before = name
        return folder

    return make


@pytest.fixture
def open_store(tmp_path, database_url):
    stores = []

    def open_one(schema):
        stores.append(Store(schema, database_url, "THE_URL", tmp_path / "home" / "test.sqlite"))
        return stores[-1]

    yield open_one
    for store in stores:
        store.close()


def run(statement):
    return lambda connection: connection.execute(text(statement))


async def rows(store):
    return await store.read(lambda connection: run("SELECT * FROM notes")(connection).all())


async def test_an_upgrade_keeps_the_rows(open_store, schema):
    await open_store(schema(NOTES)).write("notes", run("INSERT INTO notes VALUES (7)"))
    assert await rows(open_store(schema(NOTES, ADD_TEXT))) == [(7, "none")]


async def test_a_failed_upgrade_changes_nothing(open_store, schema):
    await open_store(schema(NOTES)).write("notes", run("INSERT INTO notes VALUES (7)"))
    with pytest.raises(SettingsError, match="cannot be opened"):
        open_store(schema(NOTES, ADD_TEXT, 'op.execute("DROP TABLE absent")'))
    assert await rows(open_store(schema(NOTES))) == [(7,)]


def test_a_newer_store_and_another_servers_are_refused_untouched(open_store, schema, tmp_path):
    open_store(schema(NOTES, ADD_TEXT)).close()
    before = {path: path.read_bytes() for path in tmp_path.glob("home/*")}
    with pytest.raises(SettingsError, match="newer BrowserBridge"):
        open_store(schema(NOTES))
    with pytest.raises(SettingsError, match="another server"):
        open_store(schema(NOTES, owner="other"))
    assert {path: path.read_bytes() for path in tmp_path.glob("home/*")} == before
    open_store(schema(NOTES, ADD_TEXT))


async def test_servers_start_together_and_their_writes_take_turns(open_store, schema):
    with ThreadPoolExecutor() as pool:
        stores = list(pool.map(open_store, [schema(NOTES)] * 3))

    def add_next(connection):
        count = connection.scalar(text("SELECT count(*) FROM notes"))
        connection.execute(text("INSERT INTO notes VALUES (:count)"), {"count": count})

    await asyncio.gather(*(store.write("notes", add_next) for store in stores * 10))
    assert sorted(await rows(stores[0])) == [(number,) for number in range(30)]


async def test_work_that_raises_keeps_nothing(open_store, schema):
    store = open_store(schema(NOTES))

    def refuse(connection):
        run("INSERT INTO notes VALUES (1)")(connection)
        raise BridgeError("too_large", "No.")

    with pytest.raises(BridgeError, match="No"):
        await store.write("notes", refuse)
    assert await rows(store) == []


WRITER = """
import asyncio, itertools, pathlib, sys
from sqlalchemy import text
from browserbridge_shared.store import Store
store = Store(pathlib.Path(sys.argv[1]), sys.argv[2] or None, "", pathlib.Path(sys.argv[3]))
async def main():
    for number in itertools.count():
        def twice(connection):
            for _ in range(2):
                connection.execute(text("INSERT INTO notes VALUES (:n)"), {"n": number})
        await store.write("notes", twice)
        print(number, flush=True)
asyncio.run(main())
"""


async def test_a_kill_loses_nothing_acknowledged(open_store, schema, tmp_path, database_url):
    notes = schema(NOTES)
    arguments = [notes, database_url or "", tmp_path / "home" / "test.sqlite"]
    writer = await asyncio.create_subprocess_exec(
        sys.executable, "-c", WRITER, *arguments, stdout=subprocess.PIPE
    )
    acknowledged = [int(await writer.stdout.readline()) for _ in range(20)]
    writer.kill()
    acknowledged += map(int, (await writer.communicate())[0].split())
    kept = [number for (number,) in await rows(open_store(notes))]
    assert set(acknowledged) <= set(kept)
    assert all(kept.count(number) == 2 for number in kept)


def test_the_file_is_private_and_a_damaged_one_is_named(schema, tmp_path):
    file = tmp_path / "test.sqlite"
    Store(schema(NOTES), None, "THE_URL", file).close()
    assert file.stat().st_mode & 0o777 == 0o600
    sqlite3.connect(file).execute("SELECT * FROM notes").connection.close()
    file.write_bytes(b"not a database" * 100)
    with pytest.raises(SettingsError, match=r"test\.sqlite.*not a database"):
        Store(schema(NOTES), None, "THE_URL", file)
    assert file.read_bytes() == b"not a database" * 100


def test_an_unreachable_server_is_named_without_its_password(schema, tmp_path):
    url = f"postgresql://bridge:hunter2@127.0.0.1:{free_port()}/bridge"
    with pytest.raises(SettingsError, match="THE_URL cannot be opened") as refusal:
        Store(schema(NOTES), url, "THE_URL", tmp_path / "unused")
    assert "hunter2" not in str(refusal.value)
