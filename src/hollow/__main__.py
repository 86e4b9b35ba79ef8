"""The entry point. It imports nothing slow before it has seen to Ctrl-C."""

import signal


def launch() -> None:
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # no traceback, while there is nothing to undo
    from hollow.cli.main import main

    main()


if __name__ == "__main__":
    launch()
