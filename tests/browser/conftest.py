import pytest

from tests.browser import rig
from tests.browser.relay import Relay


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    with rig.serving(tmp_path_factory.mktemp("site")) as site:
        yield site


# Not for the whole session: while Playwright runs, no other test can start an event loop.
@pytest.fixture(scope="module")
def browser():
    pytest.importorskip("playwright", reason="needs Playwright, from the dev extra")
    if rig.CHROMIUM is None:
        pytest.skip("no chromium on PATH")
    with rig.chromium() as browser:
        yield browser


@pytest.fixture
def visit(browser, request):
    """Open the game as a new guest. Afterwards no page may have logged an error or asked another host."""
    visitors = []

    def visit(url=None, **options):
        options.setdefault("flaky", "relay" in request.fixturenames)
        visitors.append(rig.Visitor(browser, url or request.getfixturevalue("site").url, **options))
        return visitors[-1]

    yield visit
    for visitor in visitors:
        visitor.context.close()
    assert [visitor.faults() for visitor in visitors] == [[]] * len(visitors)


@pytest.fixture
def relay(site):
    relay = Relay(site.port)
    yield relay
    relay.close()


@pytest.fixture
def expect(browser):
    from playwright.sync_api import expect

    return expect
