import pytest

from inbox.config import BadSetting, load

ALL = {
    "INBOX_OIDC_ISSUER": "https://id.example/team/",
    "INBOX_OIDC_CLIENT_ID": "inbox",
    "INBOX_OIDC_CLIENT_SECRET": "swordfish",
}


def test_all_three_settings_turn_it_on(tmp_path):
    config = load(ALL | {"INBOX_DATA_DIR": str(tmp_path)})
    assert (config.sign_on_is_on, config.oidc_issuer) == (True, "https://id.example/team")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"INBOX_OIDC_CLIENT_ID": ""}, "Set INBOX_OIDC_CLIENT_ID too"),
        ({"INBOX_OIDC_ISSUER": "http://id.example"}, "must start with https"),
    ],
)
def test_a_missing_or_bad_one_stops_the_start(tmp_path, change, cause):
    with pytest.raises(BadSetting, match=cause):
        load(ALL | change | {"INBOX_DATA_DIR": str(tmp_path)})
