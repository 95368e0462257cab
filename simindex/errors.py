"""The errors that simindex raises on purpose. Each message is one line that says what to do."""


class SimindexError(Exception):
    """Base of every error that simindex raises on purpose."""


class OptionError(SimindexError, ValueError):
    """An argument is out of range, or contradicts another."""


class InputError(SimindexError):
    """A source or paper is missing or cannot be used."""


class StorageError(SimindexError):
    """A request to object storage failed, also when it was tried again."""


class OutputError(SimindexError):
    """A report, answer or folder cannot be written where it was asked for."""


class IndexNotFoundError(SimindexError):
    """The folder holds no index."""


class RecipeError(SimindexError):
    """Options contradict the recipe that the index was built with."""


class IndexLockedError(SimindexError):
    """Another writer holds the index."""


class IndexVersionError(SimindexError):
    """The index was written in a newer format."""


class IndexDamagedError(SimindexError):
    """A file of the index is missing, truncated or altered."""


class ClusterError(SimindexError):
    """The Dask cluster cannot run the job."""


def require(condition: bool, message: str) -> None:
    """Raise `OptionError` unless an argument meets its condition."""
    if not condition:
        raise OptionError(message)
