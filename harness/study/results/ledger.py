"""A results folder's record of which experiment wrote which files. It is committed along with them."""

from pathlib import Path
from typing import Literal, Self

from harness.support.documents import Document
from harness.support.files import content_digest, read_document, to_json, write_file

LEDGER_FILE = ".written.json"


class Ledger(Document):
    format: Literal[1] = 1
    file: str | None = None  # The experiment's, from the folder.
    inputs: list[str] = []  # The digests of that file and of the bots' files that it names.
    written: dict[str, list[str]] = {}  # Each file's digest. While it is being replaced, it has two.

    @classmethod
    def of(cls, folder: Path) -> Self | None:
        path = folder / LEDGER_FILE
        return cls.parse(read_document(path), path) if path.is_file() else None

    def save(self, folder: Path) -> None:
        write_file(folder / LEDGER_FILE, to_json(self.model_dump()))

    def vouches_for(self, path: Path) -> bool:
        """Whether a run wrote this file, and nobody has edited it since."""
        return (
            path.name in self.written and path.is_file() and content_digest(path) in self.written[path.name]
        )
