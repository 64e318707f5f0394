"""Reading users' files and writing ours."""

import codecs
import hashlib
import json
import os
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from harness.support.errors import InputError

MAX_FILE_BYTES = 4_000_000

StrPath = str | os.PathLike[str]


def read_document(path: Path) -> dict[str, Any]:
    """The contents of a JSON file, or of a TOML file for any other extension."""
    if not path.is_file():
        raise InputError(f"{path} is not a file. Check the path.")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{path} is over the limit of {MAX_FILE_BYTES // 10**6} MB. Is it the right file?")
    is_json = path.suffix.lower() == ".json"
    try:
        text = path.read_text(encoding="utf-8-sig")
        document = json.loads(text, object_pairs_hook=_unique_keys) if is_json else tomllib.loads(text)
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid {'JSON' if is_json else 'TOML'}: {error}.") from None
    if not isinstance(document, dict):
        raise InputError(f"{path} must hold a JSON object.")
    return document


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    document: dict[str, Any] = {}
    for key, value in pairs:
        if key in document:
            raise ValueError(f"the key {key!r} appears twice")
        document[key] = value
    return document


def check_format(found: object, newest: int, source: object) -> None:
    """Refuse a file that a later release wrote."""
    if isinstance(found, int) and found > newest:
        raise InputError(
            f"{source} has format {found}, and this release reads up to {newest}. Upgrade perudo-harness."
        )


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft that becomes `path` in one step if the block succeeds."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give the name of a file.")
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.draft")
    try:
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_file(path: Path, content: str | bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)


def relative_path(path: Path, folder: Path) -> str:
    """The way from the folder to the path, which is absolute if they are on different drives."""
    try:
        return Path(os.path.relpath(path.resolve(), folder.resolve())).as_posix()
    except ValueError:
        return path.resolve().as_posix()


def content_digest(path: Path) -> str:
    """The same for a text file however it was saved or checked out: with a BOM, with CRLF or without."""
    content = path.read_bytes()
    if b"\0" not in content:
        content = content.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")
    return hashlib.sha256(content).hexdigest()[:16]


def to_json(document: object) -> str:
    return json.dumps(document, indent=2, ensure_ascii=False, allow_nan=False) + "\n"
