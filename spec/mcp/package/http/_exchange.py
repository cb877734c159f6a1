"""One HTTP request to a server: whether to take it, what its headers must say, and the status of the answer."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from http import HTTPStatus
from typing import Any, Final

from .. import error_codes, methods, tables
from .._hooks import Connection, Received
from .._runtime.envelopes.jsonrpc import role_of
from .._runtime.errors import ProtocolError
from .._runtime.faults import describe
from .._runtime.session.received import Rejected, as_rejected
from .._stateless import HANDSHAKES, STATELESS
from ._headers import METHOD, PROTOCOL_VERSION, SESSION_ID, Tools, decode_value, is_same_value, mirrored_values

LOOPBACK: Final = ("localhost", "127.0.0.1", "[::1]")

_WITHOUT_HEADER = "2025-03-26"
"""The one revision that has this transport and no header for its version."""
_PORT = re.compile(r":[0-9]*\Z")
_ERROR_REPLY = re.compile(rb'\{"error":\{"code":(-?[0-9]+)')
"""The encoders write keys in one order, so a reply's first bytes tell its code."""
_NEVER_ORDINARY = (error_codes.PARSE_ERROR, error_codes.INVALID_REQUEST, error_codes.UNSUPPORTED_PROTOCOL_VERSION)
"""The codes of rejections that get 400 even in a session."""
_STATELESS_STATUS = {
    error_codes.METHOD_NOT_FOUND: HTTPStatus.NOT_FOUND,
    error_codes.HEADER_MISMATCH: HTTPStatus.BAD_REQUEST,
    error_codes.MISSING_REQUIRED_CLIENT_CAPABILITY: HTTPStatus.BAD_REQUEST,
    error_codes.UNSUPPORTED_PROTOCOL_VERSION: HTTPStatus.BAD_REQUEST,
}


class Refused(Exception):
    """An HTTP request that is not to be read at all. Answer it with `status` and `headers`, and the message as text."""

    def __init__(self, message: str, status: int, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(message)
        self.status = int(status)
        self.headers = dict(headers or {})


class Exchange:
    """One HTTP request to the MCP endpoint. Making it raises `Refused` unless the request may be served.

    `headers` are a mapping or pairs of a name and a value, as text or as bytes, so ASGI's `scope["headers"]` will do.
    `hosts` are the names of this server, without ports. Against DNS rebinding, `Host` must be one of them, and so must
    the host of `Origin`, unless that is among `origins`. `supported` is as for the `Connection`.
    """

    def __init__(
        self,
        method: str,
        headers: Mapping[str, str] | Mapping[bytes, bytes] | Iterable[Sequence[str | bytes]],
        *,
        hosts: Collection[str] = LOOPBACK,
        origins: Collection[str] = (),
        supported: Sequence[str] = tables.REVISIONS,
    ) -> None:
        if any(isinstance(each, str) for each in (hosts, origins, supported)):
            raise TypeError("hosts, origins and supported are each a list of strings, not one string")
        if with_port := [each for each in hosts if _PORT.search(each)]:
            raise ValueError(f"give hosts without ports, and an IPv6 address in brackets: not {with_port[0]!r}")
        self._headers = _by_name(headers)
        self._version = self._header(PROTOCOL_VERSION)
        self._is_supported = self._version is None or self._version in supported
        self._is_bad_request = False
        self.is_stateless = self._version in STATELESS
        """Whether the header names a revision that has no sessions, and in which hanging up cancels a request."""
        self.session_id = None if self.is_stateless else self._header(SESSION_ID)
        """That of the session whose `Connection` must receive the body. If it is None, make a new `Connection`."""
        named = self._version or _WITHOUT_HEADER
        self.revision = named if named in supported else None
        """The revision that the header tells, if it is supported. A server that keeps no sessions starts at this."""
        self._check_sender({each.lower() for each in hosts}, {each.lower() for each in origins})
        self._check_method(method)

    def receive(self, connection: Connection, body: object, tools: Tools) -> Received:
        """`connection.receive(body)`, with a `Rejected` in place of each message that the headers do not fit.

        `tools` are the server's by name, for their `x-mcp-header` parameters.
        """
        received = connection.receive(body)
        for index, message in enumerate(received):
            if isinstance(message, Rejected):
                role, request_id = message.role, message.id
            else:
                role, request_id = role_of(vars(message)), vars(message).get("id")
            request = connection.find_request("client", request_id) if role == "request" else None
            revision = request.revision if request else connection.revision
            try:
                if isinstance(message, Rejected):
                    self._check_rejected(message, revision, connection)
                else:
                    self._check_message(message, role, revision, tools)
            except ProtocolError as error:
                received[index] = rejected = as_rejected(error)
                rejected.role, rejected.id = "response" if role == "error" else role, request_id
                self._is_bad_request |= error.code != error_codes.INTERNAL_ERROR
        return received

    def status(self, reply: bytes | None) -> int:
        """The status for what `send`, `reject` or `pack` gave. If that is None, the answer has no body."""
        error = _ERROR_REPLY.match(reply or b"")
        if error and self.is_stateless and self._is_supported and int(error[1]) in _STATELESS_STATUS:
            return _STATELESS_STATUS[int(error[1])].value
        # A batch that has replies gets 200, or the client would not read those of its valid members.
        if self._is_bad_request and (error or reply is None):
            return HTTPStatus.BAD_REQUEST.value
        return HTTPStatus.ACCEPTED.value if reply is None else HTTPStatus.OK.value

    def _header(self, name: str) -> str | None:
        """A repeated header is one list, as HTTP says."""
        values = self._headers.get(name.lower())
        return None if values is None else ", ".join(values)

    def _check_sender(self, hosts: set[str], origins: set[str]) -> None:
        host, origin = self._header("Host") or "", self._header("Origin")
        if _PORT.sub("", host.lower()) not in hosts:
            raise Refused(f"the host {describe(host)} is not among this server's hosts", HTTPStatus.FORBIDDEN)
        if origin is not None and origin.lower() not in origins:
            scheme, _, address = origin.lower().partition("://")
            if scheme not in ("http", "https") or _PORT.sub("", address) not in hosts:
                raise Refused(f"the origin {describe(origin)} is not allowed", HTTPStatus.FORBIDDEN)

    def _check_method(self, method: str) -> None:
        if method == "POST":
            if (self._header("Content-Type") or "").partition(";")[0].strip().lower() != "application/json":
                raise Refused("Content-Type must be application/json", HTTPStatus.UNSUPPORTED_MEDIA_TYPE)
        elif method not in ("GET", "DELETE") or self.session_id is None:
            text = "use POST; GET and DELETE are only for a session"
            raise Refused(text, HTTPStatus.METHOD_NOT_ALLOWED, {"Allow": "POST"})
        elif not self._is_supported:
            raise Refused(self._unsupported(), HTTPStatus.BAD_REQUEST)

    def _check_rejected(self, error: Rejected, revision: str | None, connection: Connection) -> None:
        """Choose its status, and refuse it for its header instead if the body names another revision."""
        # After a handshake, clients take any status but 200 for a failure of the transport, and 404 for a lost session.
        is_ordinary = error.role == "request" and error.code not in _NEVER_ORDINARY
        if not (is_ordinary and connection.revision in HANDSHAKES and self._is_supported and not self.is_stateless):
            self._is_bad_request = True
        if error.code == error_codes.UNSUPPORTED_PROTOCOL_VERSION:
            if error.pointer.startswith("/params/_meta/"):
                self._check_header(PROTOCOL_VERSION, error.data["requested"])
        elif error.role == "request" and revision in STATELESS:
            self._check_header(PROTOCOL_VERSION, revision)

    def _check_message(self, message: object, role: str | None, revision: str | None, tools: Tools) -> None:
        method = vars(message).get("method")
        # The offer of a handshake is in its body, whatever the header says.
        has_revision = method != methods.INITIALIZE
        if has_revision and role == "request" and (self.is_stateless or revision in STATELESS):
            self._check_header(PROTOCOL_VERSION, revision if revision in STATELESS else None)
            self._check_header(METHOD, method)
            for name, value in mirrored_values(message, tools).items():
                self._check_header(name, value)
        elif self.is_stateless and self._header(METHOD) is not None:
            self._check_header(METHOD, method)  # It is not required here, but a proxy may have trusted it.
        if has_revision and not self._is_supported:
            raise ProtocolError(self._unsupported())

    def _check_header(self, name: str, value: str | int | None) -> None:
        """Refuse a header that does not mirror the body's value, or is there although the body has none."""
        given = self._headers.get(name.lower(), [])
        if len(given) > 1:
            raise _mismatch(name, "is repeated")
        if not given:
            if value is not None:
                raise _mismatch(name, "is missing")
            return
        try:
            text = given[0] if name in (PROTOCOL_VERSION, METHOD) else decode_value(given[0])
        except ProtocolError as error:
            raise _mismatch(name, f"is invalid: {error}") from None
        if value is None or not is_same_value(text, value):
            in_body = "no such value" if value is None else describe(value)
            raise _mismatch(name, f"is {describe(text)}, but the body has {in_body}")

    def _unsupported(self) -> str:
        return f"the header {PROTOCOL_VERSION} is {describe(self._version)}, which is not supported here"


def _by_name(headers: Any) -> dict[str, list[str]]:
    """The values of each header, by its name in lower case."""
    values: dict[str, list[str]] = {}
    for name, value in headers.items() if hasattr(headers, "items") else headers:
        values.setdefault(_text(name).lower(), []).append(_text(value).strip(" \t"))
    return values


def _text(part: object) -> str:
    if not isinstance(part, str | bytes):
        raise TypeError(f"the name and the value of a header are each str or bytes, not {type(part).__name__}")
    return part if isinstance(part, str) else part.decode("latin-1")


def _mismatch(name: str, problem: str) -> ProtocolError:
    return ProtocolError(f"the header {name} {problem}", error_codes.HEADER_MISMATCH)
