"""Filters and tags that every template can use."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from django import template
from django.utils import timezone
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from inbox.core import durations, ids
from inbox.core.vocabulary import WHY_CLOSED, CloseReason

register = template.Library()
register.filter("in_words", durations.in_words)
register.filter("in_brief", durations.in_brief)
register.filter("in_two_units", durations.in_two_units)
register.filter("counted", durations.counted)
register.filter("numbers", ids.listed)

_URGENCIES = (("", "Urgency"), ("1", "Urgent"), ("0", "Not urgent"))


@register.filter
def age(moment: datetime) -> str:
    return durations.in_brief(timezone.now() - moment)


@register.filter
def waited(since: datetime) -> str:
    """Without seconds, which would be wrong as soon as they were shown."""
    span = timedelta(minutes=max(0, (timezone.now() - since) // timedelta(minutes=1)))
    return durations.in_words(span) if span else "under a minute"


@register.filter
def day(when: datetime) -> SafeString:
    return _time(when, "")


@register.filter
def moment(when: datetime | str) -> SafeString:
    return _time(datetime.fromisoformat(when) if isinstance(when, str) else when, ", %H:%M")


def _time(when: datetime, clock: str) -> SafeString:
    """In the reader's time zone, with the year only if it is not this one."""
    local = timezone.localtime(when)
    year = "" if local.year == timezone.localtime().year else f" {local.year}"
    shown = f"{local.day} {local:%b}{year}{local.strftime(clock)}"
    exact = local.isoformat(timespec="seconds")
    return format_html('<time datetime="{}" title="{}">{}</time>', exact, f"{local:%Y-%m-%d %H:%M %Z}", shown)


@register.filter
def why_closed(reason: str) -> str:
    return WHY_CLOSED[CloseReason(reason)] if reason else ""


@register.simple_tag
def pick_filter(name: str, chosen: str, choices: Sequence[str | tuple[str, str]] = _URGENCIES) -> SafeString:
    """A filter's menu. A value that was typed into the address is offered too, so that the form keeps it."""
    is_word = name in ("impact", "kind")
    labels = {"": name.capitalize()} | dict(
        (choice, choice.capitalize() if is_word else choice) if isinstance(choice, str) else choice
        for choice in choices
    )
    labels.setdefault(chosen, chosen)
    options = format_html_join(
        "",
        '<option value="{}"{}>{}</option>',
        ((value, " selected" if value == chosen else "", label) for value, label in labels.items()),
    )
    return format_html('<select name="{}" aria-label="{}">{}</select>', name, name.capitalize(), options)
