"""Slow work, done on a thread of its own so that frames keep their pace."""

from collections.abc import Callable
from concurrent import futures

from slowwave.awareness.frames import Frame


class Errand:
    """One at a time, so that what is heard is handled in its order."""

    def __init__(self) -> None:
        self._worker = futures.ThreadPoolExecutor(1, "slowwave-awareness")
        self._work: futures.Future[Frame | None] | None = None

    @property
    def under_way(self) -> bool:
        """Until it has been collected."""
        return self._work is not None

    def start(self, work: Callable[[], Frame | None]) -> None:
        self._work = self._worker.submit(work)

    def join(self) -> None:
        if self._work:
            futures.wait([self._work])

    def collect(self, wait: bool) -> Frame | None:
        """The frame that the work completed, if there is one by now. An error in the work is raised here."""
        if not self._work or not (wait or self._work.done()):
            return None
        work, self._work = self._work, None
        return work.result()
