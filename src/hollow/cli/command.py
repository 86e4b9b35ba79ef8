"""Make a command of a gate. typer reads a command's options from its signature."""

from collections.abc import Callable
from inspect import Parameter, Signature, signature
from typing import Any, get_args

from hollow.cli import options
lazy from hollow.cli.outcome import run_gate
lazy from hollow.gates.request import Request
lazy from hollow.model import Report

type Gate = Callable[[Request], Report]


def gate_command(**settings: Any) -> Callable[[Callable[..., Gate]], Callable[..., None]]:
    """For a function that takes a command's own options and returns the gate to run.

    The command also takes `settings`, which are laid over the configuration, and the options for
    output. The function gets those of them that it names.
    """

    def decorate(choose_gate: Callable[..., Gate]) -> Callable[..., None]:
        own = signature(choose_gate).parameters

        def command(**given: Any) -> None:
            gate = choose_gate(**{name: given[name] for name in own})
            flags = options.settings_from({name: given[name] for name in settings})
            run_gate(gate, flags, **{name: given[name] for name in options.OUTPUT})

        shared = {name: _option(name, kind) for name, kind in (settings | options.OUTPUT).items()}
        first = [name for name in options.COMMANDS | options.CHANGE if name in shared]
        in_order = [
            shared.get(name) or own[name].replace(kind=Parameter.KEYWORD_ONLY)
            for name in dict.fromkeys([*first, *(n for n in own if n not in shared), *shared])
        ]
        command.__name__, command.__doc__ = choose_gate.__name__, choose_gate.__doc__
        vars(command)["__signature__"] = Signature(in_order)
        return command

    return decorate


def _option(name: str, annotation: Any) -> Parameter:
    unset = False if get_args(annotation)[0] is bool else None
    return Parameter(name, Parameter.KEYWORD_ONLY, default=unset, annotation=annotation)
