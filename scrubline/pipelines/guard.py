"""Fail closed: whatever goes wrong with a record withholds it, and says nothing of its content."""

import errno
import logging
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from scrubline.errors import RunFailed, UsageError, Withheld

_MACHINE_FAULTS = {errno.ENOSPC, errno.EDQUOT, errno.EIO, errno.EMFILE, errno.ENFILE, errno.EROFS, errno.EFBIG}


@contextmanager
def failing_closed() -> Iterator[None]:
    """Libraries quote values in their warnings and errors, so neither gets out."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except (Withheld, UsageError, RunFailed):
        raise
    except MemoryError:
        raise Withheld("needs too much memory") from None
    except Exception as error:
        if os.environ.get("SCRUBLINE_DEBUG"):
            raise
        if isinstance(error, OSError) and error.errno in _MACHINE_FAULTS:
            raise RunFailed(f"this machine failed: {os.strerror(error.errno)}") from None
        raise Withheld(f"could not be processed ({type(error).__name__})") from None


@contextmanager
def silence_libraries() -> Iterator[None]:
    """For a whole task: readers warn and log too."""
    before = logging.root.manager.disable
    logging.disable(before if os.environ.get("SCRUBLINE_DEBUG") else logging.CRITICAL)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(before)
