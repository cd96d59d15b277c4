"""A command-line program as a teacher, so that an agent the user already has needs no API key."""

import os
import signal
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import IO

from slowwave.model.kinds.teachers import TEACHERS_FOLDER
from slowwave.model.report import one_line
from slowwave.model.settings.teachers import Teacher as TeacherSettings
from slowwave.teachers.tool import Output, Request, TeacherError, TimedOutError
from slowwave.teachers.variables import environment
from slowwave.text.credentials import redact

# Set for the program, so that slowwave's hooks inside it do not record our prompts as the user's words.
TEACHING = "SLOWWAVE_TEACHING"
_BYTES_A_TOKEN = 8  # generous: a program cannot be told how long its reply may be
_MOST_LOG_BYTES = 32_000_000
_LOOK_SECONDS = 0.05


class Program:
    def __init__(self, name: str, settings: TeacherSettings, home: Path):
        self.name, self.settings, self.kind, self.home = name, settings, settings.kind, home

    def call(self, request: Request) -> Output:
        prompt = "\n\n".join(part for part in (request.system, request.prompt) if part).replace("\0", "")
        most = request.max_tokens * _BYTES_A_TOKEN
        with (
            # An empty folder, so that an agent finds no project to read or change.
            tempfile.TemporaryDirectory(prefix=TEACHERS_FOLDER, ignore_cleanup_errors=True) as folder,
            # Files, not pipes, which a child left running would hold open.
            tempfile.TemporaryFile() as given,
            tempfile.TemporaryFile() as out,
            tempfile.TemporaryFile() as log,
        ):
            if "{prompt}" not in self.settings.command:
                given.write(prompt.encode(errors="replace"))
                given.seek(0)
            process = self._start(self._arguments(prompt, request, folder), folder, given, out, log)
            try:
                self._wait(process, {out: most, log: _MOST_LOG_BYTES})
            finally:
                if process.poll() is None:
                    _end(process)
            text = _head(out, most)
            if _size(out) > most:
                return Output(text, stopped="truncated")
            if process.returncode:
                detail = redact(one_line(_head(log, 4000) or text, 500))
                raise TeacherError(f'Teacher "{self.name}" exited with code {process.returncode}.', detail=detail)
        return Output(text)

    def _arguments(self, prompt: str, request: Request, folder: str) -> list[str]:
        # The space keeps a prompt that starts with a dash from being read as an option.
        fillers = {"{prompt}": f" {prompt}" if prompt.startswith("-") else prompt}
        if request.media:
            file = Path(folder, f"input{request.media.suffix}")
            file.write_bytes(request.media.data)
            fillers["{file}"] = str(file)
        return [fillers.get(argument, located(argument, self.home)) for argument in self.settings.command]

    def _start(
        self, arguments: list[str], folder: str, given: IO[bytes], out: IO[bytes], log: IO[bytes]
    ) -> "subprocess.Popen[bytes]":
        variables = environment(self.home) | {TEACHING: "1"}
        variables.pop("SLOWWAVE_TOKEN", None)
        try:
            return subprocess.Popen(
                arguments, stdin=given, stdout=out, stderr=log, cwd=folder, env=variables, start_new_session=True
            )
        except OSError as error:
            raise TeacherError(f'Teacher "{self.name}" could not start {arguments[0]}: {error.strerror}.') from None

    def _wait(self, process: "subprocess.Popen[bytes]", limits: dict[IO[bytes], int]) -> None:
        """Until it ends or has written too much: one that never stops would fill the disk before its time was up."""
        deadline = time.monotonic() + self.settings.timeout
        while process.poll() is None and all(_size(file) <= most for file, most in limits.items()):
            if time.monotonic() > deadline:
                raise TimedOutError(self.name, self.settings.timeout)
            with suppress(subprocess.TimeoutExpired):
                process.wait(_LOOK_SECONDS)


def located(argument: str, home: Path) -> str:
    """The program runs in another folder, so ./ stands for the home, where the settings are."""
    if argument.startswith(("./", "../", "~/")):
        return str((home / Path(argument).expanduser()).absolute())
    return argument


def _end(process: "subprocess.Popen[bytes]") -> None:
    """Ends the program and whatever it started."""
    if hasattr(os, "killpg"):
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()


def _size(file: IO[bytes]) -> int:
    return os.fstat(file.fileno()).st_size


def _head(file: IO[bytes], size: int) -> str:
    file.seek(0)
    return file.read(size).decode(errors="replace")
