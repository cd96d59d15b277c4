"""A command-line program as a teacher, so that an agent the user already has needs no API key."""

import os
import signal
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import IO

from slowwave.model.report import one_line
from slowwave.model.settings.teachers import Teacher as TeacherSettings
from slowwave.rules.credentials import redact
from slowwave.teachers.tool import Output, Request, TeacherError

# Set for the program, so that slowwave's hooks inside it do not record our prompts as the user's words.
TEACHING = "SLOWWAVE_TEACHING"
_BYTES_A_TOKEN = 8  # generous: a program cannot be told how long its reply may be


class Program:
    def __init__(self, name: str, settings: TeacherSettings):
        self.name, self.settings, self.kind = name, settings, settings.kind

    def call(self, request: Request) -> Output:
        prompt = "\n\n".join(part for part in (request.system, request.prompt) if part).replace("\0", "")
        # An empty folder, so that an agent finds no project to read or change.
        with tempfile.TemporaryDirectory(prefix="slowwave-teacher-", ignore_cleanup_errors=True) as folder:
            # The space keeps a prompt that starts with a dash from being read as an option.
            fillers = {"{prompt}": f" {prompt}" if prompt.startswith("-") else prompt}
            if request.media:
                file = Path(folder, f"input{request.media.suffix}")
                file.write_bytes(request.media.data)
                fillers["{file}"] = str(file)
            program, *rest = self.settings.command
            arguments = [str(Path(program).expanduser()) if program.startswith("~") else program]
            arguments += [fillers.get(argument, argument) for argument in rest]
            with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as errors:
                code = self._run(arguments, "" if "{prompt}" in rest else prompt, folder, out, errors)
                most = request.max_tokens * _BYTES_A_TOKEN
                written = _start(out, most + 1)
                if code:
                    detail = redact(one_line((_start(errors, 4000) or written).decode(errors="replace"), 500))
                    raise TeacherError(f'Teacher "{self.name}" exited with code {code}.', detail=detail)
        return Output(written.decode(errors="replace"), stopped="truncated" if len(written) > most else None)

    def _run(self, arguments: list[str], prompt: str, folder: str, out: IO[bytes], errors: IO[bytes]) -> int:
        environment = {name: value for name, value in os.environ.items() if name != "SLOWWAVE_TOKEN"} | {TEACHING: "1"}
        try:
            process = subprocess.Popen(
                arguments,
                stdin=subprocess.PIPE,
                stdout=out,
                stderr=errors,
                cwd=folder,
                env=environment,
                start_new_session=True,
            )
        except OSError as error:
            raise TeacherError(f'Teacher "{self.name}" could not start {arguments[0]}: {error.strerror}.') from None
        try:
            process.communicate(prompt.encode(errors="replace"), timeout=self.settings.timeout)
        except subprocess.TimeoutExpired:
            raise TeacherError(
                f'Teacher "{self.name}" did not answer within {self.settings.timeout:g} seconds.'
            ) from None
        finally:
            if process.poll() is None:
                _end(process)
        return process.returncode


def _end(process: "subprocess.Popen[bytes]") -> None:
    """Ends the program and whatever it started."""
    if hasattr(os, "killpg"):
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.communicate()


def _start(file: IO[bytes], size: int) -> bytes:
    file.seek(0)
    return file.read(size)
