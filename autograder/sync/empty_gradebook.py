"""An empty gradebook, made from nbgrader's own tables and migrations."""

import sys

from autograder.common.errors import CourseError
from autograder.common.temporary import temporary_folder


def empty_gradebook() -> bytes:
    """The file that `nbgrader db` would make.

    That command, like nbgrader's `Gradebook`, starts `alembic` just to learn the schema's version, which takes seconds.
    """
    # This stops the import of a slow checker of web addresses, which nbgrader never uses.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    # These are imported here because they are slow to import, and seldom needed.
    from alembic.migration import MigrationContext
    from alembic.script import ScriptDirectory
    from nbgrader.api import Base
    from nbgrader.dbutil import ALEMBIC_DIR
    from sqlalchemy import create_engine
    from sqlalchemy.engine import URL
    from sqlalchemy.exc import OperationalError
    from sqlalchemy.pool import NullPool

    with temporary_folder() as folder:
        path = folder / "gradebook.db"
        engine = create_engine(URL.create("sqlite", database=str(path)), poolclass=NullPool)
        try:
            with engine.begin() as connection:
                connection.exec_driver_sql("PRAGMA synchronous = OFF")  # only a copy of this file is kept
                Base.metadata.create_all(connection)
                # nbgrader's own table of versions has no primary key.
                migrations = MigrationContext.configure(connection, opts={"version_table_pk": False})
                migrations.stamp(ScriptDirectory(ALEMBIC_DIR), "head")
        except OperationalError as error:
            raise CourseError(
                f"Cannot make a gradebook in {folder}: {error.orig}. Fix that, then run the command again."
            ) from None
        return path.read_bytes()
