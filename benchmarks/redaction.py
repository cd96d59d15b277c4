"""How many generated passwords survive redaction, and how many lines of real files it changes.

python benchmarks/redaction.py [ZIP...]
"""

import random
import string
import sys
import zipfile

from slowwave.text.credentials import redact

FORMS = (
    'DB_PASSWORD="@@"',
    "DB_PASSWORD=@@",
    "password: @@",
    '"api_key": "@@"',
    "- name: DB_PASSWORD\n  value: @@",
    '{"name": "API_TOKEN", "value": "@@"}',
    "aws configure set aws_secret_access_key @@",
    "define('DB_PASSWORD', '@@');",
    "ENV DB_PASSWORD @@",
    "CREATE USER app IDENTIFIED BY '@@';",
)
SIGNS = string.ascii_letters + string.digits + "!@#%^&*()[]{}-_/$+."


def main() -> None:
    chance = random.Random(11)
    cases = [(form, "".join(chance.choices(SIGNS, k=16))) for form in FORMS for _ in range(1000)]
    left = sum(any(half in redact(form.replace("@@", v)) for half in (v[:8], v[8:])) for form, v in cases)
    print(f"{left:,} of {len(cases):,} generated passwords keep a half")
    for path in sys.argv[1:]:
        with zipfile.ZipFile(path) as archive:
            rows = [row for name in archive.namelist() for row in archive.read(name).decode().splitlines()]
        print(f"{path}: {sum(redact(row) != row for row in rows):,} of {len(rows):,} lines are changed")


if __name__ == "__main__":
    main()
