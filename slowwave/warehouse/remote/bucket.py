"""The objects under one prefix of a bucket. Keys and the endpoint come from the usual AWS_* variables."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from slowwave.model.errors import SlowwaveError
from slowwave.model.extras import require_extra
from slowwave.warehouse.space import Space

_LOST_THE_RACE = ("PreconditionFailed", "ConditionalRequestConflict")
_MAKING_CLIENT = threading.Lock()


class Bucket:
    def __init__(self, url: str):
        self.url = url.rstrip("/")
        self._name, _, self._prefix = f"{self.url}/".removeprefix("s3://").partition("/")
        require_extra("s3")

    @classmethod
    def of(cls, space: Space) -> "Bucket":
        return cls(f"{(space.storage or '').rstrip('/')}/spaces/{space.name}")

    def get(self, key: str) -> tuple[bytes, str] | None:
        """The content and its tag, or None if there is no such object."""
        with self._calling("NoSuchKey") as s3:
            found = s3.get_object(**self._at(key))
            return found["Body"].read(), found["ETag"]
        return None

    def put_if(self, key: str, content: bytes, tag: str | None) -> bool:
        """Writes only if the object still has this tag, or with None, only if it does not exist."""
        condition = {"IfMatch": tag} if tag else {"IfNoneMatch": "*"}
        with self._calling(*_LOST_THE_RACE) as s3:
            s3.put_object(**self._at(key), Body=content, **condition)
            return True
        return False

    def upload(self, key: str, path: Path) -> None:
        with path.open("rb") as file, self._calling() as s3:
            s3.put_object(**self._at(key), Body=file)

    def delete(self, key: str) -> None:
        with self._calling() as s3:
            s3.delete_object(**self._at(key))

    def keys(self, folder: str, after: str = "") -> list[str]:
        start = {"StartAfter": self._prefix + after} if after else {}
        found = self._listed("list_objects_v2", "Contents", folder, **start)
        keys = (entry["Key"].removeprefix(self._prefix) for entry in found)
        return sorted(key for key in keys if key > after)  # some servers list `after` itself

    def folders(self, folder: str) -> list[str]:
        found = self._listed("list_objects_v2", "CommonPrefixes", folder, Delimiter="/")
        return [entry["Prefix"].split("/")[-2] for entry in found]

    def delete_old_versions(self) -> None:
        """A bucket with versioning keeps what was overwritten or deleted."""
        with self._calling("NotImplemented") as s3:
            if s3.get_bucket_versioning(Bucket=self._name).get("Status"):
                for version in self._listed("list_object_versions", "Versions", ""):
                    if not version["IsLatest"]:
                        s3.delete_object(Bucket=self._name, Key=version["Key"], VersionId=version["VersionId"])

    def _listed(self, operation: str, field: str, folder: str, **more: str) -> list[dict[str, Any]]:
        with self._calling() as s3:
            pages = s3.get_paginator(operation).paginate(Bucket=self._name, Prefix=self._prefix + folder, **more)
            return [entry for page in pages for entry in page.get(field, [])]

    def _at(self, key: str) -> dict[str, str]:
        return {"Bucket": self._name, "Key": self._prefix + key}

    @contextmanager
    def _calling(self, *expected: str) -> Iterator[Any]:
        """Yields the client. An expected error ends the block quietly."""
        from botocore.exceptions import BotoCoreError, ClientError

        try:
            with _MAKING_CLIENT:
                client = _client(tuple(sorted(each for each in os.environ.items() if each[0].startswith("AWS_"))))
            yield client
        except (BotoCoreError, ClientError) as error:
            if not isinstance(error, ClientError) or error.response["Error"].get("Code") not in expected:
                advice = "Check storage.url and the AWS_* variables."
                raise SlowwaveError(f"{self.url} cannot be used: {str(error).rstrip('.')}. {advice}") from None


@cache
def _client(variables: tuple[tuple[str, str], ...]) -> Any:
    """One for each set of variables, which boto3 reads for itself."""
    import boto3
    from botocore.config import Config

    return boto3.Session().client("s3", config=Config(connect_timeout=10, retries={"mode": "standard"}))
