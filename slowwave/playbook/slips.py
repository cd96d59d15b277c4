"""Slips in using the shell. They show in a failure's shape, so they are known whichever program complains."""

import re

SUBFOLDER, JOINED, ESCAPED = "in a subfolder", "lines run together", "an escaped mark"
REMEDIES = {
    SUBFOLDER: "The shell was still in a subfolder, after an earlier `cd`. Use absolute paths, or `cd` to the root.",
    JOINED: "The shell ran several lines as one command. Use separate calls, or one line joined with `&&`.",
    ESCAPED: "The shell put a backslash before `!`. Write the command without `!=` or any other `!`.",
}
_DOUBLED = re.compile(r"(?<![\w.@-])((?:[\w.@-]+/){1,7}[\w.@-]+)/\1(?![\w.@-])")
_COMPLAINT = re.compile(r"^([\w-]+): (?:[\w ]+: )?([\w-]+)(?::|$)", re.MULTILINE)
_READ = 4000  # characters of the output


def slip_in(script: str, output: str) -> str | None:
    """The name of the slip that a failed script's output shows, if any."""
    output = output[:_READ]
    if any(path in script and f"{path}/{path}" not in script for path in _DOUBLED.findall(output)):
        return SUBFOLDER
    if any(_is_an_argument_of(script, *names) for names in _COMPLAINT.findall(output)):
        return JOINED
    echoed = re.findall(r"([^\\\n]{4})\\!", output)
    return ESCAPED if any(f"{before}!" in script for before in echoed) else None


def _is_an_argument_of(script: str, program: str, word: str) -> bool:
    """Whether the program complains of a word that opens a later line, and that it was never given."""
    lines = [line.split() for line in script.splitlines()]
    place = next((place for place, words in enumerate(lines) if program in words), len(lines))
    given = any(word in words[words.index(program) :] for words in lines if program in words)
    return not given and any(words[:1] == [word] for words in lines[place + 1 :])
