"""The manual's links lead somewhere, and the commands and files that it names exist."""

import re
import shlex
from pathlib import Path

import pytest
from typer.main import get_command

from hollow.cli.main import app

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
CODE_BLOCK = re.compile(r"^```.*?^```", re.M | re.S)
COMMAND = re.compile(r"(?:^ *(?:\$ |- run: )?|`)hollow ([a-z-]+(?: [^`\n#]*)?)", re.M)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", CODE_BLOCK.sub("", page.read_text()), re.M)
    return {re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings}


def leads_somewhere(page, link):
    name, _, anchor = link.partition("#")
    target = page.parent / name if name else page
    return target.exists() and (not anchor or anchor in anchors(target))


def test_links_hold():
    links = [
        (page, link)
        for page in PAGES
        for link in re.findall(r"\]\((?!https?:)([^) ]+)\)", CODE_BLOCK.sub("", page.read_text()))
    ]
    assert links
    assert [(page.name, link) for page, link in links if not leads_somewhere(page, link)] == []


def test_the_readme_leads_to_every_page():
    assert [
        page.name for page in PAGES[1:] if f"(docs/{page.name}" not in PAGES[0].read_text()
    ] == []


def commands_in(page):
    text = page.read_text()
    code = [*CODE_BLOCK.findall(text), *re.findall(r"`[^`\n]+`|^    .*", text, re.M)]
    return map(str.strip, COMMAND.findall("\n".join(code)))


@pytest.mark.parametrize("command", sorted({each for page in PAGES for each in commands_in(page)}))
def test_a_command_and_its_options_exist(command):
    name, *words = shlex.split(command)
    root = get_command(app)
    parameters = root.params if name.startswith("-") else root.commands[name].params
    known = {"--help", *(flag for parameter in parameters for flag in parameter.opts)}
    assert {word for word in [name, *words] if word.startswith("--")} <= known


def test_the_files_that_the_architecture_names_exist():
    named = re.findall(
        r"`(?!src/)([a-z_/]+(?:\.py|/))`", (ROOT / "docs/architecture.md").read_text()
    )
    assert named
    assert [name for name in named if not (ROOT / "src/hollow" / name).exists()] == []
