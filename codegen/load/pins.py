"""Getting a file that is pinned by its hash: from the cache, a mirror or its URL."""

import os
from contextlib import suppress
from pathlib import Path

from ..errors import RevgenError
from ..files import MAX_BYTES, cache_folder, check_size, digest, read_bytes

_TIMEOUT_SECONDS = 30
_TRY_AGAIN = "try again, or set REVGEN_MIRROR to a folder that holds the file"


def fetch(url: str, sha256: str, config_file: Path) -> bytes:
    cached = cache_folder(config_file) / f"{sha256.lower()}.json"
    if cached.is_file() and digest(data := read_bytes(cached)) == sha256.lower():
        return data
    if mirror := os.environ.get("REVGEN_MIRROR"):
        return _from_mirror(Path(mirror), url, sha256)
    data = _download(url, sha256)
    with suppress(OSError):  # A read-only checkout only goes without the cache.
        cache_folder(config_file, create=True)
        cached.write_bytes(data)
    return data


def check_pin(data: bytes, sha256: str | None, label: str) -> bytes:
    if sha256 is not None and digest(check_size(data, label)) != sha256.lower():
        cause = f"its sha256 is {digest(data)}, but the config pins {sha256}"
        raise RevgenError(label, "", cause, "review the file; if it is the one you want, put its hash in the config")
    return data


def _from_mirror(mirror: Path, url: str, sha256: str) -> bytes:
    name = url.rpartition("/")[2]
    for path in sorted(mirror.rglob("*"), key=lambda each: each.name != name):
        if path.is_file() and digest(data := read_bytes(path)) == sha256.lower():
            return data
    raise RevgenError(
        url,
        "",
        f"no file under REVGEN_MIRROR ({mirror}) has the sha256 {sha256}",
        "correct the pin, copy the file there, or unset REVGEN_MIRROR to download it",
    )


def _download(url: str, sha256: str) -> bytes:
    # Most runs download nothing, and these are slow to import.
    from http.client import HTTPException, IncompleteRead
    from urllib.request import urlopen

    try:
        with urlopen(url, timeout=_TIMEOUT_SECONDS) as response:
            data = check_size(response.read(MAX_BYTES + 1), url)
            # `length` is what is still due of the Content-Length. Reading with a limit does not check it.
            if response.length:
                raise IncompleteRead(data)
            known_whole = response.length == 0 or response.chunked
    except IncompleteRead:
        raise RevgenError(url, "", "the download was cut short", _TRY_AGAIN) from None
    except (OSError, ValueError, HTTPException) as error:
        fix = "check the url, or set REVGEN_MIRROR to a folder that holds the file"
        raise RevgenError(url, "", f"cannot be downloaded: {error}", fix) from None
    if not known_whole and digest(data) != sha256.lower():
        cause = f"the download may have been cut short: its {len(data):,} bytes do not have the pinned sha256"
        raise RevgenError(url, "", cause, f"{_TRY_AGAIN}; if the file has changed, review a whole copy and pin that")
    return check_pin(data, sha256, url)
