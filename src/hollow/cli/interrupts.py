"""Every signal that asks hollow to stop acts as Ctrl-C does, and none is lost."""

import os
import signal
import sys
from threading import Timer

STOPPING = (signal.SIGTERM, signal.SIGHUP, signal.SIGINT)
SOON_S = 0.01


def install() -> None:
    for number in STOPPING:
        if signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler)
    sys.unraisablehook = _raise_again


def interrupting() -> list[signal.Signals]:
    """The signals that raise KeyboardInterrupt."""
    return [each for each in STOPPING if signal.getsignal(each) is signal.default_int_handler]


def _raise_again(lost: sys.UnraisableHookArgs) -> None:
    """Python drops an interrupt that arrives while a finaliser is running."""
    if lost.exc_type is KeyboardInterrupt and (numbers := interrupting()):
        Timer(SOON_S, os.kill, (os.getpid(), numbers[0])).start()
    else:
        sys.__unraisablehook__(lost)
