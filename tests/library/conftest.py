import asyncio

import pytest

from tests.support.library import indexed, stocked


@pytest.fixture(scope="session")
def filings(tmp_path_factory):
    """The settings of a library that is indexed, and that no test changes."""
    home = tmp_path_factory.mktemp("library")
    library = {"name": "Filings", "path": str(stocked(home / "filings")), "index": str(home / "index")}
    asyncio.run(indexed(library))
    return library


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "filings").mkdir()
    return tmp_path / "filings"


@pytest.fixture
def library(folder):
    """The settings of an empty library in `folder`."""
    return {"name": "Filings", "path": str(folder), "index": str(folder.parent / "index")}
