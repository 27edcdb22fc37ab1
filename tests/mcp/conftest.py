import pytest

from tests.mcp.clients import PUBLIC_HOST
from tests.support.live import LiveInbox


@pytest.fixture(scope="package")
def inbox(tmp_path_factory):
    """A real server with a public address. It listens on loopback, and clients only send that name."""
    with LiveInbox(tmp_path_factory.mktemp("mcp"), INBOX_URL=f"https://{PUBLIC_HOST}") as running:
        yield running


@pytest.fixture(scope="package")
def ana(inbox):
    return inbox.person("ana")


@pytest.fixture
def bot(inbox):
    return inbox.agent()


@pytest.fixture(params=["legacy", "auto"])
def mode(request):
    """The protocol's two generations: with a handshake, and without."""
    return request.param


@pytest.fixture
def anyio_backend():
    return "asyncio"
