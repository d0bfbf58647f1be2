"""The kinds of error that users are shown without a traceback."""

import importlib.util


class FilingmillError(Exception):
    """An error whose message names its cause."""


class InputError(FilingmillError):
    """One input cannot be read. The others go on, and the command exits with 1."""


class SetupError(FilingmillError):
    """The job cannot start: a wrong argument, folder or installation. The command exits with 2."""


class ServiceError(FilingmillError):
    """A service that the user named still fails after retries. Running again resumes."""


def require(extra: str, *modules: str) -> None:
    """Stop with the command that installs `extra`, unless its top-level `modules` are there."""
    for module in modules:
        if importlib.util.find_spec(module) is None:
            raise SetupError(
                f'this needs {module}: in the filingmill checkout, run pip install ".[{extra}]"'
            )
