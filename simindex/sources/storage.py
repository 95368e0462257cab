"""Addresses in object storage. pyarrow's file systems reach the stores that they know, and fsspec the others."""

import contextlib
import os
import re
import threading
import weakref
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import parse_qsl, unquote, urlencode

from simindex.errors import OptionError, StorageError, require

_ARROW_SCHEMES = ("s3", "gs", "gcs", "abfs", "abfss", "hdfs", "viewfs")
_PUBLIC_PARAMETERS = ("region", "scheme", "endpoint_override", "project_id", "retry_limit_seconds")
_QUERY_START = re.compile(r"\?(?=\w+=)")
_WITH_CREDENTIALS: "weakref.WeakValueDictionary[str, Store]" = weakref.WeakValueDictionary()


class Store:
    """A bucket. Credentials in its address serve this run, and are in nothing that is shown or saved."""

    def __init__(self, scheme: str, host: str, query: str) -> None:
        self.scheme, self._host, self._query = scheme, host, query
        login, _, self.bucket = host.rpartition("@")
        parameters = parse_qsl(query)
        public = [(name, value) for name, value in parameters if name in _PUBLIC_PARAMETERS and "@" not in value]
        has_password = ":" in login
        self.root = f"{scheme}://{self.bucket if has_password else host}/"
        self.public_query = f"?{urlencode(public, safe=':/')}" if public else ""
        secrets = login.split(":") if has_password else []
        secrets += [value for name, value in parameters if (name, value) not in public]
        self._secrets = [host if has_password else "", *secrets, *map(unquote, secrets)]
        self._file_system: Any = None
        self._base = ""
        self._connecting = threading.Lock()
        if secrets:
            _WITH_CREDENTIALS[self.root + self.public_query] = self

    def __reduce__(self) -> tuple[Any, ...]:
        return Store, (self.scheme, self._host, self._query)

    def locate(self, key: str) -> tuple[Any, str]:
        """A pyarrow file system, and the key's path in it."""
        with self._connecting:
            if self._file_system is None:
                self._file_system, self._base = self._by_arrow() if self.scheme in _ARROW_SCHEMES else self._by_fsspec()
        return self._file_system, f"{self._base.rstrip('/')}/{key}".rstrip("/")

    def without_secrets(self, message: str) -> str:
        for secret in filter(None, self._secrets):
            message = message.replace(secret, "***")
        return message

    def _by_arrow(self) -> tuple[Any, str]:
        from pyarrow.fs import FileSystem

        defaults = {}
        if self.scheme in ("gs", "gcs"):
            defaults["retry_limit_seconds"] = "60"  # not a quarter of an hour
        if self.scheme == "s3" and (endpoint := os.getenv("AWS_ENDPOINT_URL_S3") or os.getenv("AWS_ENDPOINT_URL")):
            defaults["endpoint_override"] = endpoint
        missing = {name: value for name, value in defaults.items() if name not in self._query}
        query = "&".join(filter(None, [self._query, urlencode(missing)]))
        file_system, base = FileSystem.from_uri(f"{self.scheme}://{self._host}/?{query}".removesuffix("?"))
        return file_system, base

    def _by_fsspec(self) -> tuple[Any, str]:
        from pyarrow.fs import FSSpecHandler, PyFileSystem

        try:
            import fsspec

            fsspec.get_filesystem_class(self.scheme)
        except (ImportError, ValueError):
            raise OptionError(
                f"{self.scheme}:// addresses need fsspec and its package for them: install both"
            ) from None
        file_system, base = fsspec.url_to_fs(f"{self.scheme}://{self._host}", **dict(parse_qsl(self._query)))
        return PyFileSystem(FSSpecHandler(file_system)), base


@dataclass(frozen=True, eq=False)
class Address:
    """A file or folder in a store. It answers as a `Path` does, as far as simindex asks."""

    store: Store
    key: str

    @classmethod
    def parse(cls, scheme: str, rest: str) -> "Address":
        """A key is taken as it is written, as the stores' own tools take it."""
        place, *query = _QUERY_START.split(rest, maxsplit=1)
        host, _, key = place.partition("/")
        has_stray_login = ":" in host and "@" not in host and "@" in rest
        require(not has_stray_login, f"the password in the {scheme}:// address must be percent-encoded")
        return cls(Store(scheme, host, "".join(query)), key.strip("/"))

    def with_credentials_in_use(self) -> "Address":
        """A saved address has none, but the running call may have been given some for its store."""
        return Address(_WITH_CREDENTIALS.get(self.store.root + self.store.public_query, self.store), self.key)

    def __str__(self) -> str:
        return f"{self.store.root}{self.key}{self.store.public_query}"

    __repr__ = as_posix = __str__

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Address) and self.parts == other.parts

    def __hash__(self) -> int:
        return hash(self.parts)

    def __truediv__(self, below: str | PurePosixPath) -> "Address":
        return Address(self.store, f"{self.key}/{below}".strip("/"))

    @property
    def parts(self) -> tuple[str, ...]:
        return (self.store.root, *PurePosixPath(self.key).parts)

    @property
    def name(self) -> str:
        return self.key.rpartition("/")[2] or self.store.bucket

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.key).suffix

    @property
    def parent(self) -> "Address":
        return Address(self.store, self.key.rpartition("/")[0])

    def resolve(self) -> "Address":
        return self

    def exists(self) -> bool:
        return bool(self._info().type.name != "NotFound")

    def is_dir(self) -> bool:
        return bool(self._info().type.name == "Directory")

    def is_file(self) -> bool:
        return bool(self._info().type.name == "File")

    def size(self) -> int:
        return int(self._info().size)

    def iterdir(self) -> Iterator["Address"]:
        from pyarrow.fs import FileSelector

        with self.request("listed") as (file_system, path):
            return iter([self / each.base_name for each in file_system.get_file_info(FileSelector(path))])

    def read_bytes(self) -> bytes:
        with self.request("read") as (file_system, path), file_system.open_input_file(path) as file:
            return bytes(file.read())

    def unlink(self) -> None:
        with self.request("deleted") as (file_system, path):
            file_system.delete_file(path)

    def upload(self, file: Path) -> None:
        """In one write, because pyarrow completes an upload when its stream is closed, also after an interruption."""
        import pyarrow as pa

        with pa.memory_map(str(file)) as content, self.request("written") as (file_system, path):
            data = content.read_buffer()
            if file_system.type_name not in ("s3", "gcs", "abfs"):  # it may have real folders
                file_system.create_dir(path.rpartition("/")[0])
            with file_system.open_output_stream(path, compression=None) as target:
                target.write(data)

    @contextlib.contextmanager
    def request(self, verb: str) -> Iterator[tuple[Any, str]]:
        """The file system and path. What fails there has already been retried by the library."""
        try:
            yield self.store.locate(self.key)
        except (OptionError, MemoryError):
            raise
        except Exception as error:
            reason = self.store.without_secrets(" ".join(str(error).split()))[:400] or type(error).__name__
            raise StorageError(
                f"{self} cannot be {verb} ({reason}): check the address, the credentials and the network, and run again"
            ) from None

    def _info(self) -> Any:
        with self.request("reached") as (file_system, path):
            return file_system.get_file_info(path)
