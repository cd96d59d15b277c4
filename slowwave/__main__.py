"""The `slowwave` command."""


def main() -> None:
    from slowwave.cli.app import run

    run()


if __name__ == "__main__":
    main()
