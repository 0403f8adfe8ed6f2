"""Alembic revisions, and the way to apply them from several replicas at once."""

from pathlib import Path

from sqlalchemy import Connection, inspect, text

from gateway.domain.errors import StorageUnavailable
from gateway.storage.schema import REVISION, VERSION_TABLE

# Any number will do, as long as every release takes the same PostgreSQL advisory lock.
LOCK = 0x63697465


def migrate(connection: Connection) -> None:
    """Brings the schema up to date within the connection's transaction. Other replicas wait, then find it done."""
    # A database that is up to date can be read even while it takes no write, and so no lock.
    if _revision(connection) == REVISION:
        return
    sqlite = connection.dialect.name == "sqlite"
    connection.execute(text("BEGIN IMMEDIATE" if sqlite else f"SELECT pg_advisory_xact_lock({LOCK})"))
    found = _revision(connection)
    if found > REVISION:
        raise StorageUnavailable("The database belongs to a later release of the gateway. Upgrade this one.")
    if found < REVISION:
        from alembic import command, config

        setup = config.Config(attributes={"connection": connection})
        setup.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
        command.upgrade(setup, REVISION)


def _revision(connection: Connection) -> str:
    if VERSION_TABLE not in inspect(connection).get_table_names():
        return ""
    return connection.scalar(text(f"SELECT version_num FROM {VERSION_TABLE}")) or ""
