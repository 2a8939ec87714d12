"""The `phonolearn` program: what belongs to the process, and not to any command."""

import _thread
import gc
import os
import signal
import sys
import threading


def program() -> int:
    received: list[int] = []

    def stop(number: int, _: object) -> None:
        received.append(number)
        raise KeyboardInterrupt  # unwinding ends the workers and removes half-written files

    def insist(lost: sys.UnraisableHookArgs) -> None:
        # Python drops an exception that is raised in a finaliser, or in a callback from LLVM.
        if lost.exc_type is KeyboardInterrupt and received:
            threading.Timer(0.05, _thread.interrupt_main, received[-1:]).start()
        elif not received:
            sys.__unraisablehook__(lost)

    heeded = [s for s in (signal.SIGINT, signal.SIGTERM) if signal.getsignal(s) != signal.SIG_IGN]
    try:
        for number in heeded:
            signal.signal(number, stop)
        sys.unraisablehook = insist
        return _run()
    except BaseException:
        # An extension that is interrupted may raise something else, such as an ImportError.
        if not received:
            raise
    finally:
        for number in heeded:
            signal.signal(number, signal.SIG_DFL)
    sys.stderr.write("Interrupted.\n")
    return 128 + received[0]


def _run() -> int:
    # Importing numba makes a great many lasting objects. Searching them for garbage, as they
    # are made and again at exit, would take a fifth of a small job's time.
    gc.set_threshold(200_000)
    # Our matrices are small, so further threads would spend their time starting and waiting.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from phonolearn.cli import main

    status = main()
    gc.freeze()
    return status


if __name__ == "__main__":
    raise SystemExit(program())
