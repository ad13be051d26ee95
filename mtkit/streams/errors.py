"""The one error that users see, and the exit status that goes with it."""


class UserError(Exception):
    """Bad input or failed I/O. The message is one line that names the cause and the cure."""

    status = 1


class UsageError(UserError):
    """Arguments that are each valid but do not fit together."""

    status = 2


class Unfinished(UserError):
    """Work was saved, and the same command continues it (EX_TEMPFAIL of sysexits.h)."""

    status = 75
