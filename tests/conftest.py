import os

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--site", help="check this built site in place of a quick build")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session", autouse=True)
def private_folders(tmp_path_factory):
    """Keep tests out of the user's cache, and away from the Swiss data's real address."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PCASTAB_CACHE", str(tmp_path_factory.mktemp("cache")))
        if not os.environ.get("PCASTAB_DATA"):
            patch.setenv("PCASTAB_DATA", str(tmp_path_factory.mktemp("no-rows")))
        yield


@pytest.fixture(scope="session")
def browser():
    from pcastab_book.publishing.pdf import NoChromium, chromium

    try:
        with chromium() as launched:
            yield launched
    except NoChromium as error:
        if os.environ.get("CI"):
            raise
        pytest.skip(str(error))


@pytest.fixture(scope="session")
def swiss_rows(private_folders):
    """The men's and the women's tables, by sex."""
    from pcastab.datasets import SEXES, RowsUnavailable, load_swiss_heads

    try:
        return {sex: load_swiss_heads(sex) for sex in SEXES}
    except RowsUnavailable:
        if os.environ.get("CI"):
            raise
        pytest.skip("needs the Swiss Army rows: set PCASTAB_DATA to a folder that holds them")
