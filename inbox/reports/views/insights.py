"""The Insights page."""

from datetime import timedelta
from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.utils import dateformat, timezone
from django.views.decorators.http import require_safe

from inbox.blockers.rules.standing import USUAL_SPANS
from inbox.core.durations import in_two_units
from inbox.reports.queries.insights import MOST_ROWS, Insights, gather
from inbox.reports.rules import chart
from inbox.reports.rules.insights import FEWEST_ANSWERS, NEARLY_ALWAYS
from inbox.web.access import PageRequest

_PERIODS = {str(days): days for days in (7, 30, 90)}
_USUAL_DAYS = 30


@require_safe
def insights(request: PageRequest) -> HttpResponse:
    days = _PERIODS.get(request.GET.get("days", ""), _USUAL_DAYS)
    found = gather(days=days, now=timezone.now(), zone=timezone.get_current_timezone())
    context = {
        "periods": _PERIODS.values(),
        "days": days,
        "found": found,
        "chart": _chart_context(found),
        "median": _in_brief(found.to_verdict),
        "most_rows": f"{MOST_ROWS:,}",
        "spans": USUAL_SPANS,
        "can_answer": request.user.can_answer,
        "fewest_answers": FEWEST_ANSWERS,
        "nearly_always": f"{NEARLY_ALWAYS:.0%}",
    }
    return render(request, "reports/insights.html", context)


def _in_brief(wait: timedelta | None) -> str:
    return "" if wait is None else in_two_units(wait)


def _chart_context(found: Insights) -> dict[str, Any]:
    spans = found.spans
    labels = [dateformat.format(span.start, "D H:i" if found.is_hourly else "j M") for span in spans]
    seconds = [None if span.to_verdict is None else span.to_verdict.total_seconds() for span in spans]
    queue_scale = chart.count_scale(found.longest_queue)
    wait_scale = chart.wait_scale([value for value in seconds if value is not None])
    queue, waits = (
        chart.points([span.queue for span in spans], queue_scale),
        chart.points(seconds, wait_scale),
    )
    width = 100 / len(spans)
    return {
        "unit": "hour" if found.is_hourly else "day",
        "dates": chart.spaced(labels),
        "queue_ticks": queue_scale.ticks,
        "queue_line": chart.as_svg(chart.edge_to_edge(queue)),
        "wait_ticks": wait_scale.ticks,
        "wait_line": chart.as_svg(waits),
        "wait_dots": waits,
        "slot_width": round(width, 2),
        "slots": [
            {"label": label, "span": span, "median": _in_brief(span.to_verdict), "x": round(index * width, 2)}
            for index, (label, span) in enumerate(zip(labels, spans, strict=True))
        ],
    }
