"""Keeping the garbage collector's pauses short: a collection stops every thread."""

import gc


def settle_in() -> None:
    """Once all is loaded: skip that from now on, and make full collections rare."""
    gc.freeze()
    gc.set_threshold(5_000, 4, 1_000)


def collect_the_young() -> None:
    """Call it several times a second while agents wait.

    Python collects when objects grow in number. Renewed waits only replace them, so the young would pile up
    uncounted until one collection had every waiter's to go through.
    """
    gc.collect(1)
