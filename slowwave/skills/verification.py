"""Runs a verifier command, and turns its exit status and test report into an outcome's fields."""

import os
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from slowwave.model.errors import BadInputError
from slowwave.model.item import fingerprint
from slowwave.skills.junit import count_tests, report_files

TIMEOUT = 600.0
_STDERR = 2


def checked_command(command: Sequence[str | os.PathLike[str]]) -> list[str]:
    if isinstance(command, str):
        raise BadInputError('A command is a list of arguments, such as ["pytest", "-q"]. No shell reads it.')
    arguments = [os.fspath(argument) for argument in command]
    if arguments and (not arguments[0] or any("\0" in argument for argument in arguments)):
        raise BadInputError("A command starts with a program, and holds no NUL character.")
    return arguments


def label_of(command: Sequence[str]) -> str:
    """How an outcome names the command that it came from. No command means a report read on its own."""
    return f"command-{fingerprint(list(command))[:20]}" if command else "junit"


def verify(
    command: Sequence[str], attempt: str, folder: Path, junit: str | None, timeout: float, quiet: bool = False
) -> dict[str, Any]:
    """Success needs both a zero exit status and, if a report is expected, a fresh one in which tests passed."""
    report = folder / Path(junit).expanduser() if junit else None
    found: dict[str, Any] = {"verifier": label_of(command), "status": "success"}
    stale = {(file, file.stat().st_mtime_ns) for file in report_files(report)} if report and command else set()
    if command:
        found["exit_status"] = code = _run(command, attempt, folder, timeout, quiet)
        found["status"] = "aborted" if code is None or code < 0 else "failure" if code else "success"
    elif report and not report_files(report):
        raise BadInputError(f"There is no JUnit report at {report}.")
    if report and found["status"] != "aborted":
        try:
            tests = count_tests(file for file in report_files(report) if (file, file.stat().st_mtime_ns) not in stale)
        except BadInputError:
            if not command:
                raise
            tests = count_tests([])  # the command has run, so its result is kept
        found["tests"] = tests
        if found["status"] == "success":
            found["status"] = "failure" if tests["failed"] else "success" if tests["passed"] else "unknown"
    return found


def _run(command: Sequence[str], attempt: str, folder: Path, timeout: float, quiet: bool) -> int | None:
    """The exit status, or None if time ran out."""
    # The command runs code that the agent wrote, so it must not get the observer's token.
    environment = {name: value for name, value in os.environ.items() if name != "SLOWWAVE_TOKEN"}
    output = subprocess.DEVNULL if quiet else _STDERR
    try:
        process = subprocess.Popen(
            command,
            cwd=folder,
            env=environment | {"SLOWWAVE_ATTEMPT": attempt},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
    except (OSError, ValueError) as error:
        raise BadInputError(f'The verifier "{command[0]}" could not start, so nothing was recorded: {error}') from None
    try:
        return process.wait(timeout)
    except subprocess.TimeoutExpired:
        return None
    finally:
        if process.poll() is None:
            _end(process)


def _end(process: "subprocess.Popen[bytes]") -> None:
    import psutil

    with suppress(psutil.Error):
        for child in psutil.Process(process.pid).children(recursive=True):
            with suppress(psutil.Error):
                child.kill()
    process.kill()
    process.wait()
