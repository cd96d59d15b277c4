"""The `slowwave` command."""

import sys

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
