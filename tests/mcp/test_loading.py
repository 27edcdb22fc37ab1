from pathlib import Path

import pytest

from tests.mcp.clients import post, tool_call
from tests.support.live import LiveInbox
from tests.support.processes import eventually


@pytest.mark.slow
def test_an_inbox_that_has_served_mcp_loads_it_unasked_after_a_restart(tmp_path):
    def has_loaded():  # only the SDK needs this library at a start
        return "_cffi_backend" in Path(f"/proc/{inbox.web.child.pid}/maps").read_text()

    with LiveInbox(tmp_path) as inbox:
        bot = inbox.agent()
        assert not has_loaded()
        post(bot, tool_call("get_brief")).raise_for_status()
        inbox.web.kill()
        inbox.web.start()
        assert eventually(has_loaded, seconds=20)
