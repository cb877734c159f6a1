"""Making runs take turns, since two that write at once would remove each other's files."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from ..files import cache_folder


@contextmanager
def turn(config_file: Path, on_wait: Callable[[], None]) -> Iterator[None]:
    """Wait until no other run is using a config of this folder. The system ends the turn of a run that is killed."""
    with ExitStack() as stack:
        with suppress(OSError):  # A read-only checkout can still be checked.
            mutex = FileLock(cache_folder(config_file, create=True) / "running")
            try:
                stack.enter_context(mutex.acquire(blocking=False))
            except Timeout:
                on_wait()
                stack.enter_context(mutex)
        yield
