"""Guess from the text whether a test may overwrite what a statement set up at import."""

import re
from contextlib import suppress
from functools import cached_property

from hollow.lab.grouping import DEFINITION
from hollow.lab.rig import Rig
from hollow.model import Mutant, bytes_of

IN_PLACE = rb"\.(?:add|append|clear|extend|insert|pop|remove|setdefault|update)\(|\[.*\] *=[^=]"


class Resets:
    def __init__(self, rig: Rig) -> None:
        self._project = rig.crew.project
        self._test_files = set(rig.seen.test_files.values())
        self._leaves_none_out = rig.is_tiny

    def may_hide(self, mutant: Mutant) -> bool:
        """Whether its file or a test's has code that writes to the name that it defines."""
        if self._leaves_none_out:
            return False
        content = self._project.sources[mutant.file].content
        if not (
            name := (definition := DEFINITION.match(content, mutant.statement)) and definition[2]
        ):
            return False
        holder = re.escape(bytes_of(mutant.scope.rpartition(".")[2]))
        if holder:
            writes = rb"\b(?:cls|%s)\.%s(?: *=[^=]|%s)" % (holder, name, IN_PLACE)
        else:
            writes = rb"global .*\b%s\b|\.%s *=[^=]|\b%s(?:%s)" % (name, name, name, IN_PLACE)
        return any(name in text and re.search(writes, text) for text in (content, *self._tests))

    @cached_property
    def _tests(self) -> list[bytes]:
        texts = []
        for file in self._test_files:
            with suppress(OSError):  # the command may have made it
                texts.append((self._project.setting.root / file).read_bytes())
        return texts
