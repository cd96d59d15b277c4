"""The `slowwave` command."""

import os
import sys

# Without -P, `python -m` looks in the current folder first, where a repository's own json.py would be run.
if __name__ == "__main__" and not sys.flags.safe_path and sys.path[0] == os.getcwd():  # noqa: PTH109
    del sys.path[0]

from slowwave.model.collector import collecting_rarely


@collecting_rarely()
def main() -> None:
    if sys.argv[1:2] == ["hook"] and "--help" not in sys.argv:
        # Past the command-line library, which would double a capture's time.
        from slowwave.hooks.entry import run_hook

        run_hook(sys.argv[2:])
    else:
        from slowwave.cli.app import run

        run()


if __name__ == "__main__":
    main()
