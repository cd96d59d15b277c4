"""The part of a site that is the application. A back office often shares its origin with a public site."""

from collections.abc import Iterable, Sequence
from urllib.parse import urlsplit

from slowwave.explorer.routes import origin_of, route_of


def area_of(named: str, landed: str, links: Iterable[str]) -> str:
    """The deepest folder of the address given that holds the first page, and at least half of what that links to."""
    paths = {route_of(urlsplit(link).path, record=True) for link in links if origin_of(link) == origin_of(named)}
    segments = [segment for segment in urlsplit(named).path.split("/") if segment]
    for depth in range(len(segments), 0, -1):
        folder = f"/{'/'.join(segments[:depth])}/"
        inside = [path for path in paths if within(path, [folder])]
        if within(landed, [folder]) and len(inside) > 1 and len(inside) >= len(paths) / 2:
            return folder
    # An application that is drawn by a script may have no links to judge by.
    folder = urlsplit(named).path.rpartition("/")[0] + "/"
    return folder if len(paths) < 2 and within(landed, [folder]) else "/"


def within(url: str, folders: Sequence[str]) -> bool:
    path = urlsplit(url).path.rstrip("/") + "/"
    return any(path.startswith(folder.rstrip("/") + "/") for folder in folders)
