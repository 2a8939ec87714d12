"""Machine code on disk. It only saves time, so no fault in it may stop the work."""

from contextlib import suppress
from typing import Any

from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys


class ForgivingCache(FunctionCache):  # type: ignore[misc]
    """What cannot be loaded is compiled again. A damaged pickle can raise any exception."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        with suppress(Exception):
            # numba would first import all that it can compile, which takes a quarter of a second.
            rtsys.initialize(context)
            return self._load_overload(signature, context)
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        try:
            super().save_overload(signature, compiled)
        except Exception:
            with suppress(Exception):
                self.flush()  # saving reads the index first, so a damaged one must go
                super().save_overload(signature, compiled)
