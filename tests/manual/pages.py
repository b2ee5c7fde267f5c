"""Reads the manual: its examples, links and anchors."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
MAN_PAGE = ROOT / "assets/desktop/kstep.1.in"

FENCED = re.compile(r"^ *(?P<fence>```+|~~~+)(?P<kind>.*)\n(?P<text>(?:.*\n)*?) *(?P=fence)$", re.MULTILINE)
MAN_EXAMPLE = re.compile(r"^\.EX\n((?:.*\n)*?)\.EE$", re.MULTILINE)
# In running text, `kstep fit` is a name and `kstep fit DATA` a pattern. Only the rest can be typed.
INLINE_COMMAND = re.compile(r"`(kstep [^`A-Z ]+ [^`A-Z]+)`")


@dataclass(frozen=True)
class Example:
    place: str  # page:line
    kind: str  # the word after the fence
    text: str


def prose(page: Path) -> str:
    """The page with its fenced blocks blanked, line for line."""
    return FENCED.sub(lambda block: "\n" * block[0].count("\n"), page.read_text("utf-8"))


def _place(page: Path, found: re.Match[str]) -> str:
    line = found.string.count("\n", 0, found.start()) + 1
    return f"{page.relative_to(ROOT)}:{line}"


def examples() -> Iterator[Example]:
    for page in PAGES:
        for found in FENCED.finditer(page.read_text("utf-8")):
            yield Example(_place(page, found), found["kind"], found["text"])
        for found in INLINE_COMMAND.finditer(prose(page)):
            yield Example(_place(page, found), "sh", found[1].replace("\n", " "))
    for found in MAN_EXAMPLE.finditer(MAN_PAGE.read_text("utf-8")):
        yield Example(_place(MAN_PAGE, found), "sh", found[1].replace("\\-", "-"))


def relative_links(page: Path) -> list[str]:
    return [link for link in re.findall(r"\]\(([^)]+)\)", prose(page)) if "://" not in link]


def anchors(page: Path) -> list[str]:
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
