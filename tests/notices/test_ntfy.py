import re
import secrets

import pytest

from inbox.core.send_errors import Retryability, SendFailed
from inbox.notices.apprise import client
from inbox.notices.rules import Entry, Notice
from tests.support.notify_services import Ntfy

TABLE = "https://inbox.example/"

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def ntfy(tmp_path_factory):
    server = Ntfy(tmp_path_factory.mktemp("ntfy")).start()
    yield server
    server.stop()


@pytest.mark.parametrize("more", ["", "&format=markdown"])
@pytest.mark.parametrize("word", ["word ", "ключ", "鍵", "🔑", '"(#)!', "@"])
def test_a_long_notice_arrives_as_text_with_whole_links_and_counts_the_rest(ntfy, word, more):
    topic = secrets.token_hex(32)
    entries = [Entry(f"#{number} atlas: {word * 300}", f"{TABLE}b/{number}") for number in range(20)]
    client.send(ntfy.notify_url(topic, more), Notice("Many have waited", TABLE, entries=entries))

    (message,) = ntfy.messages(topic)
    text = message["message"].replace("\\", "")
    listed = re.findall(rf"^{TABLE}b/(\d+)\s*$", text, re.MULTILINE)
    assert listed == [str(number) for number in range(len(listed))] != []
    assert text.endswith(f"And {20 - len(listed)} more: {TABLE}")


def test_a_locked_topic_reads_as_forbidden_and_repeats_nothing_to_the_other(ntfy):
    reached = set()
    for _ in range(2):
        with pytest.raises(SendFailed) as failure:
            client.send(ntfy.notify_url("locked/open"), Notice("Subject", TABLE), reached)
        assert failure.value.reason == "Only some recipients got it. The service answered 403 Forbidden."
        assert failure.value.retryability is Retryability.PERMANENT
    assert len(ntfy.messages("open")) == 1
