"""Texts that several stories share."""

import random

ARTICLE = (
    "Why small teams should automate their weekly reports. Most founders lose a whole afternoon each week "
    "copying numbers between tools, and the result is often out of date before anyone reads it. A simple "
    "script can gather the same figures in seconds, explain what changed, and send a short summary to the "
    "people who need it. Start with one report, keep the format plain, and add more only when someone asks."
)
_SYNONYMS = {
    "small": "lean",
    "Most": "Many",
    "whole": "full",
    "often": "usually",
    "simple": "basic",
    "gather": "collect",
    "short": "brief",
    "Start": "Begin",
    "plain": "clear",
}
PAGE_404 = "HTTP/1.1 404 Not Found\ncontent-type: text/html\n\n<h1>Nothing here</h1>"


def stamp(number):
    return f"2026-05-10T09:{number // 6:02}:{number % 6 * 10:02}Z"


def reworded(number):
    """The article, with three of its words changed."""
    changed = random.Random(number).sample(sorted(_SYNONYMS), 3)
    return " ".join(_SYNONYMS[word] if word in changed else word for word in ARTICLE.split())


def fresh_writing(number):
    """As long as the article, in the same words, and saying something else."""
    words = ARTICLE.split()
    return " ".join(random.Random(number).sample(words, len(words)))
