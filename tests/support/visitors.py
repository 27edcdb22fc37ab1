"""Reading pages and sending their forms."""

import html
import re

from django.test import Client


class Visitor:
    """A signed-in person's browser, without the browser."""

    def __init__(self, who):
        self.client = Client()
        self.client.force_login(who.model)

    def opens(self, path, **query):
        return self.client.get(path, query or None)

    def reads(self, path, **query):
        response = self.opens(path, **query)
        assert response.status_code == 200
        return words(response)

    def sends(self, path, **fields):
        return self.client.post(path, fields, follow=True)

    def downloads(self, path, **query):
        return b"".join(self.opens(path, **query).streaming_content)


def words(response):
    """What the page says, without its markup."""
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", response.text)).split())


def shown(response, element_id):
    return html.unescape(re.search(rf'<pre id="{element_id}">(.*?)</pre>', response.text, re.DOTALL)[1])


def hidden(response, name):
    return re.search(rf'name="{name}" value="(.*?)"', response.text)[1]


def next_page(response):
    link = re.search(r'rel="next" href="(.*?)"', response.text)
    return link and response.request["PATH_INFO"] + html.unescape(link[1])
