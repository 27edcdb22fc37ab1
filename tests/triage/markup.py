"""Reading the HTML that the rules make, as a browser would."""

import re
from html.parser import HTMLParser


class Markup(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.text, self.elements = "", []
        self.feed(html)
        self.close()

    def handle_starttag(self, tag, attrs):
        self.elements.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.text += data

    @property
    def anchors(self):
        return [attributes for tag, attributes in self.elements if tag == "a"]

    @property
    def hrefs(self):
        return [anchor["href"] for anchor in self.anchors]


def inside(tag, html):
    """The text of each such element."""
    return [Markup(found).text for found in re.findall(rf"<{tag}\b[^>]*>(.*?)</{tag}>", html, re.DOTALL)]
