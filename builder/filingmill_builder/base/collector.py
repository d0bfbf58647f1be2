"""Keeps the cycle collector away from a document's objects, which are many and have no cycles.

Looking through them takes a tenth of a conversion's time. It starts as soon as the collector runs
again, so the pause should last until the caller has had the chance to drop them.
"""

import gc
import threading


class _State(threading.local):
    depth = 0
    paused = False


_state = _State()


class CollectorScope:
    """A pause lasts until the outermost scope ends.

    This is no generator, since leaving one makes an object and so starts a collection.
    """

    def __enter__(self) -> None:
        _state.depth += 1

    def __exit__(self, *_: object) -> None:
        _state.depth -= 1
        if not _state.depth:
            pause_collector(False)


def pause_collector(wanted: bool) -> None:
    """Within a scope, pause or resume it. One that the program has switched off stays off."""
    if wanted and gc.isenabled():
        _state.paused = True
        gc.disable()
    elif not wanted and _state.paused:
        _state.paused = False
        gc.enable()
