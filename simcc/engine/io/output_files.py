"""Writing output files without losing a user's file, an earlier result or finished work.

An output set is a main file and its companions in the same directory, such as a page and its tables. Each output
directory has one hidden manifest with the SHA-256 digests of the sets written there. A file whose digest is listed
is unedited output, and is replaced freely. Any other file is replaced only with `overwrite`.
"""

import hashlib
import itertools
import json
import os
import shutil
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

from simcc.engine.errors import UserError

MANIFEST_NAME = ".simcc-outputs.json"
STAGING_PREFIX = ".simcc-staging-"

type FileDigests = dict[str, list[str]]  # by file name; several digests while a replacement is in progress
type Manifest = dict[str, FileDigests]  # by the name of a set's main file


def compute_file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def resolve_path(path: Path | str) -> Path:
    return Path(os.path.realpath(Path(path).expanduser()))


class OutputSet:
    """A main file and its companions, which are replaced together or not at all. A single file is a set of one.

    Args:
        path: The main file. It identifies the set.
        overwrite: Whether to replace files that are not this set's unedited output.
        input_paths: Files that the command reads. They are never replaced or deleted, even with `overwrite`: a
            companion among them is skipped, and a main file among them is rejected.
        recorded_digests: Digests of this set's files by name, for use if the manifest does not list the set.
    """

    def __init__(
        self,
        path: Path | str,
        *,
        overwrite: bool = False,
        input_paths: Iterable[Path | str] = (),
        recorded_digests: Mapping[str, str] = {},
    ) -> None:
        self.path, self.overwrite, self.recorded_digests = Path(path), overwrite, recorded_digests
        self.input_paths = [resolve_path(input_path) for input_path in input_paths]
        self.directory, self.main_name = resolve_path(path).parent, resolve_path(path).name

    def check(self, companion_names: Iterable[str] = ()) -> None:
        """Create the directory, and raise `UserError` if the set cannot be saved. Call this before any long work.

        It checks the main file, `companion_names`, and the companions that the set had when it was last written.
        """
        with self._translate_errors():
            self._reject_conflicts([self.main_name, *companion_names, *self._read_set_digests()])
            self.directory.mkdir(parents=True, exist_ok=True)
            TemporaryFile(dir=self.directory).close()

    def write(self, content: str | bytes, companions: Mapping[str, str | bytes] = {}) -> None:
        """Save `content` as the main file, with `companions` by file name. Text is encoded as UTF-8."""
        with self.stage() as staging_directory:
            for name, data in {**companions, self.main_name: content}.items():
                (staging_directory / name).write_bytes(data.encode() if isinstance(data, str) else data)

    @contextmanager
    def stage(self) -> Iterator[Path]:
        """Yield an empty directory. If the block succeeds, the files written there replace the set.

        Unedited companions that the new set lacks are deleted. If any file cannot be replaced, the earlier set stays
        whole, and the new files are moved to a directory that the `UserError` names.
        """
        with self._translate_errors():
            self.directory.mkdir(parents=True, exist_ok=True)
            with TemporaryDirectory(prefix=STAGING_PREFIX, dir=self.directory, ignore_cleanup_errors=True) as root:
                staging_directory, backup_directory = Path(root, "new"), Path(root, "old")
                staging_directory.mkdir()
                backup_directory.mkdir()
                yield staging_directory
                try:
                    self._replace_files(staging_directory, backup_directory)
                except UserError as error:
                    recovery_path = self._move_unsaved_files(staging_directory)
                    raise UserError(f"{error} No file was replaced. The new output is in {recovery_path}.") from None

    def _replace_files(self, staging_directory: Path, backup_directory: Path) -> None:
        new_digests = {}
        for file in sorted(staging_directory.iterdir()):
            if file.name == self.main_name or not self._is_input(file.name):
                with file.open("rb+") as stream:
                    os.fsync(stream.fileno())
                new_digests[file.name] = [compute_file_digest(file)]
        self._reject_conflicts(new_digests)
        old_digests = self._read_set_digests()
        stale_names = [
            name
            for name in old_digests
            if name not in new_digests and self._is_listed(name, old_digests) and not self._is_input(name)
        ]
        # List both versions first, so that every file is still recognised if the process is killed part way.
        both_digests = old_digests | {name: [*old_digests.get(name, ()), *new_digests[name]] for name in new_digests}
        self._write_set_digests(both_digests, staging_directory.parent)
        with ExitStack() as rollback:
            for name in sorted([*stale_names, *new_digests], key=lambda name: name == self.main_name):
                target, staged, backup = self.directory / name, staging_directory / name, backup_directory / name
                with self._translate_errors(name):
                    if target.exists():
                        shutil.copy2(target, backup)
                    if name in new_digests:
                        staged.replace(target)
                    else:
                        target.unlink()
                rollback.callback(_restore_file, target, staged, backup)
            rollback.pop_all()
        with suppress(UserError):  # the set is saved, and `both_digests` already identifies it
            self._write_set_digests(new_digests, staging_directory.parent)

    def _reject_conflicts(self, names: Collection[str]) -> None:
        if self._is_input(self.main_name):
            raise UserError(f"{self.path} is an input file, which is never replaced. Choose another output name.")
        set_digests, conflicts = self._read_set_digests(), []
        for name in dict.fromkeys(names):
            target = self.directory / name
            with self._translate_errors(name):
                if not target.exists() or self._is_input(name):
                    continue
                if not target.is_file():
                    raise UserError(f"Cannot write {self._format_path(name)}: it is not an ordinary file.")
                if not self.overwrite and target.stat().st_size and not self._is_listed(name, set_digests):
                    reason = "was edited after simcc wrote it" if name in set_digests else "already exists"
                    conflicts.append(f"{self._format_path(name)} {reason}")
        if conflicts:
            pronoun = "it" if len(conflicts) == 1 else "them"
            raise UserError(
                f"{'; '.join(conflicts)}. Move {pronoun}, choose another output name, "
                f"or add --overwrite to replace {pronoun}."
            )

    def _is_input(self, name: str) -> bool:
        target = self.directory / name
        return target.exists() and any(path.exists() and target.samefile(path) for path in self.input_paths)

    def _is_listed(self, name: str, digests: FileDigests) -> bool:
        target = self.directory / name
        with self._translate_errors(name):
            return target.is_file() and compute_file_digest(target) in digests.get(name, ())

    def _read_manifest(self) -> Manifest:
        try:
            manifest = json.loads((self.directory / MANIFEST_NAME).read_bytes())
            return {main: {name: list(files[name]) for name in files.keys()} for main, files in manifest.items()}  # noqa: SIM118
        except OSError, ValueError, TypeError, AttributeError:
            return {}  # without a readable manifest, every existing file is protected

    def _read_set_digests(self) -> FileDigests:
        recorded = {name: [digest] for name, digest in self.recorded_digests.items()}
        digests = self._read_manifest().get(self.main_name, recorded)
        return {name: digests[name] for name in digests if name == Path(name).name}  # never outside the directory

    def _write_set_digests(self, digests: FileDigests, scratch_directory: Path) -> None:
        manifest = {
            main_name: files
            for main_name, files in self._read_manifest().items()
            if any((self.directory / name).exists() for name in files)
        }
        with self._translate_errors(MANIFEST_NAME):
            scratch = scratch_directory / MANIFEST_NAME
            scratch.write_text(json.dumps(manifest | {self.main_name: digests}, indent=1), encoding="utf-8")
            scratch.replace(self.directory / MANIFEST_NAME)

    def _move_unsaved_files(self, staging_directory: Path) -> Path:
        names = (f"{Path(self.main_name).stem[:100]}-unsaved-{number}" for number in itertools.count(1))
        name = next(name for name in names if not (self.directory / name).exists())
        staging_directory.rename(self.directory / name)
        return self._format_path(name)

    def _format_path(self, name: str) -> Path:
        """Return the path of a file in the set's directory, relative if the user's path was."""
        if name == self.main_name:
            return self.path
        return (self.directory if self.path.is_symlink() else self.path.parent) / name

    @contextmanager
    def _translate_errors(self, name: str | None = None) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            is_locked = name and isinstance(error, PermissionError)
            advice = " If it is open in another program, close it." if is_locked else ""
            path = self._format_path(name or self.main_name)
            raise UserError(f"Cannot write {path}: {error.strerror or error}.{advice}") from None


def _restore_file(target: Path, staged: Path, backup: Path) -> None:
    """Undo one replacement or deletion, moving the new version back to `staged`."""
    if target.exists():
        target.replace(staged)
    if backup.exists():
        backup.replace(target)
