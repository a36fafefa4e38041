"""Reading the rule files: ours, and after each the file of the same name in a site's folder."""

import hashlib
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from medsift.errors import InputError, UsageError

BUILTIN = Path(__file__).parent / "data"
MOST_PHRASES = 20_000  # that one line may stand for

_CHOICE = re.compile(r"(\([^()\[\]]*\)|\[[^()\[\]]*\])")


@dataclass(frozen=True, slots=True)
class Line:
    path: Path
    number: int
    group: str  # what followed `=` on the last line that began with it
    text: str

    def error(self, cause: str) -> InputError:
        return InputError(self.path, self.number, cause)

    def cells(self, least: int, most: int) -> list[str]:
        """The parts between semicolons, padded with empty ones."""
        cells = [cell.strip() for cell in self.text.split(";")]
        if not least <= len(cells) <= most:
            raise self.error(f"expected {least} to {most} parts separated by ';', as in medsift's own {self.path.name}")
        return cells + [""] * (most - len(cells))

    def phrases(self, text: str | None = None) -> list[str]:
        """All that a list separated by commas stands for, where `(a|b)` is a choice and `[a|b]` an optional one."""
        phrases: list[str] = []
        for pattern in (self.text if text is None else text).split(","):
            choices = [self._choices(part) for part in _CHOICE.split(pattern)]
            for parts in itertools.product(*choices):
                phrases.append(" ".join("".join(parts).split()))
                if len(phrases) > MOST_PHRASES:
                    raise self.error(f"stands for over {MOST_PHRASES:,} phrases; use fewer choices")
        return list(filter(None, phrases))

    def _choices(self, part: str) -> list[str]:
        if _CHOICE.fullmatch(part):
            return part[1:-1].split("|") + ([""] if part[0] == "[" else [])
        if set(part) & set("()[]|"):
            raise self.error("has an unbalanced or nested bracket; write choices as (a|b) or [a|b]")
        return [part]


@dataclass(frozen=True, slots=True)
class Rules:
    site: Path | None = None

    def __post_init__(self) -> None:
        if self.site is None:
            return
        if not self.site.is_dir():
            raise UsageError(f"{self.site} is not a folder; give the folder that holds your rule files")
        known = sorted(path.name for path in BUILTIN.glob("*.txt"))
        for path in self.site.glob("*.txt"):
            if path.name not in known:
                raise InputError(path, None, f"is no rule file; name it one of {', '.join(known)}")

    def digest(self) -> str:
        paths = [path for folder in self._folders() for path in sorted(folder.glob("*.txt"))]
        return hashlib.sha256(b"\0".join(path.name.encode() + path.read_bytes() for path in paths)).hexdigest()

    def lines(self, name: str) -> Iterator[Line]:
        for path in (folder / f"{name}.txt" for folder in self._folders()):
            if not path.exists():
                continue
            try:
                content = path.read_text("utf-8-sig")
            except UnicodeDecodeError:
                raise InputError(path, None, "is not UTF-8; save it in that encoding") from None
            group = ""
            for number, text in enumerate(map(str.strip, content.splitlines()), 1):
                if text.startswith("="):
                    group = text[1:].strip()
                elif text and not text.startswith("#"):
                    yield Line(path, number, group, text)

    def _folders(self) -> list[Path]:
        return [BUILTIN] if self.site is None else [BUILTIN, self.site]
