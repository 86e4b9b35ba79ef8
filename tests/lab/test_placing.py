"""A copy of many files, which two interpreters share between them."""

import pytest
from projects import contents

from hollow.errors import HollowError
from hollow.lab.placing import MANY_FILES, Entry, fill, signature


@pytest.fixture
def listed(tmp_path):
    (tmp_path / "source").mkdir()
    entries = {}
    for number in range(MANY_FILES):
        (path := tmp_path / f"source/{number}").write_text(str(number))
        entries[path.name] = Entry(str(path), signature(path.stat()), judged=True, link=None)
    return entries


def test_every_file_arrives_as_it_was(tmp_path, listed):
    fill(str(tmp_path / "copy"), {"": listed})

    copied = contents(tmp_path / "copy")
    assert {path.name: text.decode() for path, text in copied.items()} == {n: n for n in listed}
    assert all(signature(path.stat()) == listed[path.name].signature for path in copied)


@pytest.mark.parametrize("number", [0, MANY_FILES - 1])
def test_an_edit_in_either_half_is_named(tmp_path, listed, number):
    (tmp_path / f"source/{number}").write_text("edited")

    with pytest.raises(HollowError, match=f"source/{number} changed while"):
        fill(str(tmp_path / "copy"), {"": listed})
