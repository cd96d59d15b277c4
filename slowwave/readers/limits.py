"""How much a reader accepts. docs/inputs.md states each of these."""

MB = 1_000_000

EVENT_CHARACTERS = 4 * MB
RECORD_BYTES = 64 * MB  # one line of JSON, or one conversation of an export, with its images
UNPACKED_BYTES = 20_000 * MB
UNPACKED_RATIO = 1000  # past the first 100 MB; real exports shrink about tenfold
UNPACKED_LINE_BYTES = 256 * MB
ARCHIVE_DEPTH = 2  # some exports hold their conversations in a zip of their own
ARCHIVE_MEMBERS = 100_000
TRACKED_NOTE_BYTES = 16 * MB  # a larger note is read as a log: edits to it are not followed
OPEN_CONVERSATIONS = 2000  # interleaved in one file; one that was silent for longer starts afresh
RESULT_CHARACTERS = 8000
ARGUMENT_CHARACTERS = 4000
LISTED_REJECTIONS = 1000
