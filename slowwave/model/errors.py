"""Errors that a user can act on. The command line prints them without a traceback."""


class SlowwaveError(Exception):
    """Something failed or was refused. The message names the cause."""


class BadInputError(SlowwaveError):
    """A value, a file or a setting cannot be used."""


class NotFoundError(SlowwaveError):
    """No such item."""


class NotAllowedError(SlowwaveError):
    """The caller lacks a grant."""


class StaleError(SlowwaveError):
    """Someone else wrote first; read again and retry."""


class DamagedError(SlowwaveError):
    """A stored file is missing or unreadable."""


class MissingExtraError(SlowwaveError):
    """An optional dependency is not installed."""
