"""Writing a folder of results: one run at a time, and never over anything that a run did not write."""

import contextlib
import logging
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import filelock

from harness.study.formats.export import EXPORT_FILES, export_text
from harness.study.formats.parquet import is_damaged, read_label
from harness.study.results.ledger import Ledger
from harness.study.results.opening import RESULTS_FORMAT, TABLES
from harness.support.errors import InputError, PerudoError
from harness.support.files import content_digest, read_document, relative_path, write_file

_TABLE_FILES = [f"{name}.parquet" for name in TABLES]
_log = logging.getLogger("harness")


@dataclass(frozen=True)
class ResultsFolder:
    path: Path
    kind: str
    name: str
    file: Path | None  # The experiment's.
    inputs: list[str]  # As in the ledger.

    @property
    def private(self) -> Path:
        """The place for checkpoints and drafts, which git ignores."""
        return self.path / ".checkpoints"

    @contextmanager
    def claimed(self, other_files: Iterable[str]) -> Iterator[None]:
        """Lock the folder, if it is this experiment's, or has no tables and none of the `other_files`."""
        if self.path.is_file():
            raise InputError(f"{self.path} is a file. Give --out a folder.")
        ledger = Ledger.of(self.path)
        self._check_owner(ledger, other_files)
        self._check_same_file(ledger or Ledger())
        self.private.mkdir(parents=True, exist_ok=True)
        try:
            lock = filelock.FileLock(self.private / "lock").acquire(blocking=False)
        except filelock.Timeout:
            raise PerudoError(
                f"another run is using {self.path}. Wait for it, or give --out another folder."
            ) from None
        with lock:
            if not (self.private / ".gitignore").exists():
                write_file(self.private / ".gitignore", "*\n")
            yield

    @contextmanager
    def drafts(self) -> Iterator[Path]:
        """Yield an empty folder, whose files replace those of the last run if the block succeeds."""
        drafts = self.private / "results.draft"
        shutil.rmtree(drafts, ignore_errors=True)  # Left by a run that was killed.
        drafts.mkdir()
        try:
            yield drafts
            self._install({path.name: path for path in sorted(drafts.iterdir())})
        finally:
            shutil.rmtree(drafts, ignore_errors=True)

    def _check_owner(self, ledger: Ledger | None, other_files: Iterable[str]) -> None:
        """Any readable table says whose folder it is, so a run can mend a damaged one."""
        errors = []
        for path in self._present(_TABLE_FILES):
            try:
                label = read_label(path, RESULTS_FORMAT)
            except InputError as error:
                errors.append(error)
                continue
            if (label.get("kind"), label.get("name")) == (self.kind, self.name):
                return
            raise InputError(
                f"{self.path} holds the results of the {label.get('kind')} {label.get('name')!r}, "
                f"not of the {self.kind} {self.name!r}. Give --out another folder, or remove that one."
            )
        if errors:
            raise errors[0]
        if ledger is None and (in_the_way := self._present(other_files)):
            raise InputError(
                f"{in_the_way[0]} would be replaced, and is not this experiment's. Give --out another folder."
            )

    def _check_same_file(self, ledger: Ledger) -> None:
        """Two files can have one name. One that was moved, or copied with its bots, is the same."""
        if self.file is None or ledger.file is None or ledger.inputs == self.inputs:
            return
        earlier = self.path.resolve() / ledger.file
        if earlier.is_file() and not earlier.samefile(self.file):
            raise InputError(
                f"{self.path} holds the results of {relative_path(earlier, Path())}, not of {self.file}. "
                "Give this experiment another name, or --out another folder."
            )

    def _present(self, names: Iterable[str]) -> list[Path]:
        return [path for name in names if (path := self.path / name).exists()]

    def _install(self, drafts: dict[str, Path]) -> None:
        ledger = Ledger.of(self.path)
        if ledger is None:
            self._set_aside(self._present(dict.fromkeys([*drafts, *self._unlisted_results()])))
        ledger = self._with_toml_export(ledger or Ledger())
        present = [path for path in self.path.iterdir() if path.name in {*drafts, *ledger.written}]
        own = [path for path in present if ledger.vouches_for(path) or _is_damaged_table(path, ledger)]
        for path in sorted(set(present) - set(own)):
            if path.name in _TABLE_FILES and path.name in drafts:
                raise InputError(
                    f"{path} is not this run's to replace. Move it, and run the same command again."
                )
            _log.warning("Kept %s, which is not as a run wrote it. Remove it to get this run's.", path)
            drafts.pop(path.name, None)
        if self.file:
            source = {"file": relative_path(self.file, self.path), "inputs": self.inputs}
            ledger = ledger.model_copy(update=source)
        written = {name: [content_digest(draft)] for name, draft in drafts.items()}
        either = written | {path.name: [content_digest(path), *written.get(path.name, ())] for path in own}
        # Wherever this stops, each file is vouched for, and nothing speaks for tables that have changed.
        ledger.model_copy(update={"written": either}).save(self.path)
        for path in own:
            if path.name not in _TABLE_FILES or path.name not in drafts:
                path.unlink()
        for name in sorted(drafts, key=lambda name: name not in _TABLE_FILES):
            drafts[name].replace(self.path / name)
        ledger.model_copy(update={"written": written}).save(self.path)

    def _with_toml_export(self, ledger: Ledger) -> Ledger:
        """`export` may have put the same levels beside bots.json, as TOML."""
        as_json, as_toml = (self.path / name for name in EXPORT_FILES)
        if not (ledger.vouches_for(as_json) and as_toml.is_file()):
            return ledger
        if as_toml.read_bytes() != export_text(read_document(as_json), as_toml).encode():
            return ledger
        return ledger.model_copy(
            update={"written": ledger.written | {as_toml.name: [content_digest(as_toml)]}}
        )

    def _unlisted_results(self) -> Iterator[str]:
        """What an earlier run seems to have written, in a folder that has no ledger to show it."""
        for path in self._present([*_TABLE_FILES, *EXPORT_FILES]):
            with contextlib.suppress(InputError):
                head = read_label(path, RESULTS_FORMAT) if path.name in _TABLE_FILES else read_document(path)
                if self.name in (head.get("name"), head.get("experiment")):
                    yield path.name

    def _set_aside(self, paths: list[Path]) -> None:
        if paths:
            aside = Path(tempfile.mkdtemp(prefix="earlier-", dir=self.private))
            for path in paths:
                path.replace(aside / path.name)
            _log.warning(
                "The earlier results have no record of who wrote them, so they were moved to %s.", aside
            )


def _is_damaged_table(path: Path, ledger: Ledger) -> bool:
    """A table that a run wrote, and that is now of no use to anyone."""
    return path.name in _TABLE_FILES and path.name in ledger.written and is_damaged(path)
