"""Errors that point to a line of the user's code."""

import linecache
import sys
import traceback
from collections.abc import Callable
from types import CodeType, FrameType
from typing import Any

from simcc.engine.compilation.code_digest import is_library
from simcc.engine.errors import UserError

MAX_SOURCE_LENGTH = 200


def is_user_module(module_name: str | None) -> bool:
    return not is_library(module_name) and (module_name or "").partition(".")[0] != "simcc"


def make_line_error(file: str, line: int, message: str) -> UserError:
    source = linecache.getline(file, line).strip()
    return UserError(f"{file}, line {line}: {message}" + (f"\n    {source[:MAX_SOURCE_LENGTH]}" if source else ""))


def make_function_error(code: CodeType, message: str) -> UserError:
    """Return an error that points to the first line of a function."""
    return make_line_error(code.co_filename, code.co_firstlineno, message)


def convert_user_exception(error: BaseException, argument_text: str = "") -> UserError:
    """Return an error that points to the innermost frame of user code in the traceback of `error`."""
    message = f"{type(error).__name__}{argument_text}: {error}".removesuffix(": ")
    for frame, line in reversed([*traceback.walk_tb(error.__traceback__)]):
        if is_user_module(frame.f_globals.get("__name__")):
            return make_line_error(frame.f_code.co_filename, line, message)
    return UserError(message)


def find_return_line(call: Callable[[], Any]) -> int:
    """Run `call` under a profiler, and return the line of the last return from user code."""
    lines, previous_profiler = [], sys.getprofile()

    def record_return(frame: FrameType, event: str, value: Any) -> None:
        if event == "return" and is_user_module(frame.f_globals.get("__name__")):
            lines.append(frame.f_lineno)

    sys.setprofile(record_return)
    try:
        call()
    finally:
        sys.setprofile(previous_profiler)
    return lines[-1]
