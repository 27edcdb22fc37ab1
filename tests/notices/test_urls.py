import pytest
from apprise.utils.parse import parse_urls

from inbox.config.readers import notify_urls

NTFY = "ntfy://ntfy.example/topic?tags=warning,skull"
MAIL = "mailto://inbox:pass,word@mail.example?to=ana@mail.example,bo@mail.example"
WEBHOOK = "https://hooks.slack.com/services/T1JJ3T3L2/A1BRTD4JD/TIiajkdnlazkcOXrIdevi7FQ"


@pytest.mark.parametrize("joint", [" ", ",", ", ", " , ", " ,", ";", ",,", ",\n"])
def test_urls_are_split_as_apprise_splits_them(joint):
    urls = [NTFY, WEBHOOK, MAIL, "json://hooks.example/a,b"]
    assert list(notify_urls(joint.join(urls))) == urls == parse_urls(joint.join(urls))


@pytest.mark.parametrize("link", ["https://inbox.example/", "myapp://inbox"])
def test_a_link_in_a_parameter_stays_in_its_url(link):
    url = f"{NTFY}&actions=view,Open,{link}"
    assert notify_urls(f"{url},{MAIL},") == (url, MAIL)


@pytest.mark.parametrize("text", ["json://hooks.example/a,nothing://hunter2", f"{NTFY},tgram://hunter2"])
def test_a_joined_url_that_cannot_be_read_is_refused(text):
    with pytest.raises(ValueError, match=r"cannot read URL 2$"):
        notify_urls(text)
