"""Reading an experiment of any kind, from a file or a mapping."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, ClassVar, Generic, Literal, TypeVar

from pydantic import AfterValidator

from harness.study.roster.catalog import Catalog
from harness.support.documents import Document, Name, Section
from harness.support.errors import InputError
from harness.support.files import StrPath, read_document
from harness.support.text import fold


def _check_folder_name(name: str) -> str:
    if set(name) & set("/\\") or not name.strip("."):
        raise InputError(f"{name!r} cannot name a folder. Leave out slashes.")
    return name


class Study(Document):
    """What every kind of experiment file has."""

    command: ClassVar[str]

    format: Literal[1] = 1
    name: Annotated[Name, AfterValidator(_check_folder_name)]


Kind = TypeVar("Kind", bound=Study)
StudySource = StrPath | Mapping[str, Any]


@dataclass(frozen=True)
class Loaded(Generic[Kind]):
    study: Kind
    content: Mapping[str, Any]  # As it was written.
    path: Path | None

    @property
    def origin(self) -> str:
        return _origin(self.path)

    @property
    def folder(self) -> Path:
        """What its paths are relative to."""
        return self.path.parent if self.path else Path()


def _origin(path: Path | None) -> str:
    return str(path or "the experiment")


def load_study(kind: type[Kind], source: StudySource, seed: int | None = None) -> Loaded[Kind]:
    """Read a file, whose own name is the default name, or a mapping with the same keys."""
    path, content = (
        (None, source) if isinstance(source, Mapping) else (Path(source), read_document(Path(source)))
    )
    if seed is not None:
        content = {key: value for key, value in content.items() if fold(key) != "seed"} | {"seed": seed}
    keys = {fold(key) for key in content}
    defaults = {"name": path.stem} if path and "name" not in keys else {}
    try:
        return Loaded(kind.parse({**defaults, **content}, _origin(path)), content, path)
    except InputError as error:
        if (command := _command_for(keys)) in (None, kind.command):
            raise
        raise InputError(f"{error} It looks like a file for `perudo {command}`.") from None


def under_exported_rules(study: Kind, catalog: Catalog) -> Kind:
    """The study with the rules and dice of the exports whose levels it plays, wherever it gives none."""
    given = study.model_fields_set
    for text in _texts_in(study):
        catalog.note_export(text)
    if not catalog.exports_read:
        return study
    # Any value stands for one that is given, since only the others are taken from the answer.
    rules = catalog.rules("perudo" if "rules" in given else None, 1 if "dice" in given else None)
    exported = {key: value for key, value in {"rules": rules, "dice": rules.dice}.items() if key not in given}
    as_lists = {key: [value] for key, value in exported.items() if isinstance(getattr(study, key), list)}
    return study.model_copy(update=exported | as_lists)


def _texts_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping | Section):
        yield from _texts_in(list(dict(value).values()))
    elif isinstance(value, list):
        for each in value:
            yield from _texts_in(each)


def _command_for(keys: set[str]) -> str | None:
    if "decisions" in keys:
        return "train"
    if keys & {"stages", "grid"}:
        return "sweep"
    if keys & {"games", "parameters", "tolerance"}:
        return "calibrate" if "levels" in keys else "tune"
    return None
