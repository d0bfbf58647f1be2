"""A progress bar on standard error, with rate and time left."""

import sys
from typing import TYPE_CHECKING, NoReturn

if TYPE_CHECKING:
    from tqdm import tqdm

_LOG_SECONDS = 30.0


def progress_bar(total: int | None, unit: str, show: bool = True) -> tqdm[NoReturn]:
    """A bar to use in `with`, and to advance by `update(n)`. The unit `B` is shown as kB, MB...

    Where standard error is a log and no terminal, it is drawn only twice a minute.
    """
    from tqdm import tqdm

    logged = not sys.stderr.isatty() and "ipykernel" not in sys.modules
    return tqdm(
        total=total,
        unit=unit if unit == "B" else f" {unit}",
        unit_scale=unit == "B",
        disable=not show,
        leave=False,
        dynamic_ncols=True,
        smoothing=0.05,
        delay=_LOG_SECONDS if logged else 0.5,
        mininterval=_LOG_SECONDS if logged else 0.2,
        maxinterval=2 * _LOG_SECONDS,
    )
