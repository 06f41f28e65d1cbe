"""Executing a user's Python file. A command line or a Python call can name one to run, but a data file cannot."""

import hashlib
import linecache
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from contextvars import ContextVar
from pathlib import Path
from types import ModuleType

from simcc.engine.errors import UserError
from simcc.engine.io.file_io import read_text
from simcc.engine.source_errors import convert_user_exception, make_line_error

_is_reading_data_file = ContextVar("is_reading_data_file", default=False)


def _get_module_name(path: str | os.PathLike[str]) -> str:
    return f"simcc_plugin_{hashlib.sha256(bytes(Path(path).expanduser().resolve())).hexdigest()[:8]}"


@contextmanager
def execute_file(path: str | os.PathLike[str]) -> Iterator[ModuleType]:
    """Execute a Python file and yield its module. It can import the modules in its directory until the block ends."""
    file_name, source = str(path), read_text(Path(path))
    if Path(path).suffix.casefold() != ".py":
        raise UserError(f"{file_name} is not a Python file: a plugin's name ends in .py.")
    resolved_path = Path(path).expanduser().resolve()
    module = ModuleType(_get_module_name(path))
    module.__file__ = str(resolved_path)
    sys.modules[module.__name__] = module
    linecache.cache[file_name] = (len(source), None, source.splitlines(keepends=True), file_name)
    sys.path.append(str(resolved_path.parent))  # last, so that sibling modules shadow no library
    try:
        with redirect_stdout(sys.stderr):  # standard output is reserved for the result table
            exec(compile(source, file_name, "exec", dont_inherit=True), vars(module))
            yield module
    except SyntaxError as error:
        raise make_line_error(error.filename or file_name, error.lineno or 1, f"{error.msg}.") from None
    except UserError:
        raise
    except (Exception, SystemExit) as error:
        raise convert_user_exception(error) from None
    finally:
        sys.path.remove(str(resolved_path.parent))


@contextmanager
def forbid_new_code() -> Iterator[None]:
    """Enclose any parsing of a data file's parameters, so that they can name only Python files that already ran."""
    with _is_reading_data_file.set(True):
        yield


def check_execution_allowed(path: str) -> None:
    if _is_reading_data_file.get() and _get_module_name(path) not in sys.modules:
        raise UserError(
            f"A data file names {path}, but a file never runs code by itself. To allow it, add --plugin {path}, "
            "or in Python call simcc.load_plugin on it first."
        )
