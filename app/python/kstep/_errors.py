"""kstep's failures and notes, as Python's exceptions and warnings."""

from __future__ import annotations


class KstepError(Exception):
    """A failure of kstep. Its text is the program's own, which gives the cause and then the remedy."""


class InputError(KstepError, ValueError):
    """Bad data, options or commands, for which the program exits with status 2."""


class MachineError(KstepError, RuntimeError):
    """The machine could not do it: memory, a disk, a device, a display, or the program itself is lacking."""


class KstepWarning(UserWarning):
    """A note on what was skipped, assumed or found."""


def error_for(status: int, message: str) -> KstepError:
    return {2: InputError, 3: MachineError}.get(status, KstepError)(message)
