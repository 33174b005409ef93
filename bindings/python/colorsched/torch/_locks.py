"""Locks that a forked process can take."""

import os
import threading
from contextlib import AbstractContextManager


def fork_safe_lock() -> AbstractContextManager[bool]:
    """A fork waits for it, since the thread that holds it would not be there to finish its work.

    Forks take the newest first, so only an older one may be taken while a newer one is held.
    """
    lock = threading.RLock()
    os.register_at_fork(
        before=lock.acquire, after_in_parent=lock.release, after_in_child=lock.release
    )
    return lock
