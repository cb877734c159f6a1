"""The shape of `revgen.toml`."""

from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias

from pydantic import BaseModel, ConfigDict, Field, JsonValue, PrivateAttr

from .errors import RevgenError
from .files import pointer_to
from .model.merged import Tolerance, VersionValue
from .naming import snake

Senders: TypeAlias = Annotated[list[str], Field(min_length=1)]
Compatibility: TypeAlias = Literal["full", "backward", "forward"]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, allow_inf_nan=False)


class Span(Section):
    """An entry that applies to a range of revisions, both ends included."""

    since: str | None = None
    until: str | None = None

    def covers(self, revision: str, order: list[str]) -> bool:
        first = order.index(self.since) if self.since else 0
        last = order.index(self.until) if self.until else len(order)
        return first <= order.index(revision) <= last


class RevisionEntry(Section):
    name: str
    path: str | None = None
    url: str | None = None
    sha256: str | None = None


class DocumentEntry(Section):
    """A file that a `$ref` names by URL: downloaded and pinned by `sha256`, or read from `path`."""

    url: str
    path: str | None = None
    sha256: str | None = None
    source: str | None = Field(default=None, exclude=True)
    """Where to download it from, if not from `url`. The hash fixes the content, so the lock does not depend on it."""


class Erratum(Span):
    """A correction to a schema. Without an old value, it adds a key."""

    pointer: str
    old: JsonValue = None
    new: JsonValue = None
    old_json: str | None = None
    """The value as JSON text, since TOML has no null."""
    new_json: str | None = None
    remove: bool = False
    document: str | None = None
    """The path or URL of a file that the schema refers to, if the mistake is in that file."""
    reason: str


class TaggedNotification(Section):
    definition: str
    sender: str
    method: str
    params: str


class TaggedRequest(TaggedNotification):
    id: str


class TaggedResponse(Section):
    definition: str
    id: str
    method: str
    result: str


class TaggedError(Section):
    definition: str
    error: str


class TaggedSection(Section):
    """For each kind of frame: its definition, who sends it, and the key of each part."""

    tag: str
    success: str
    request: TaggedRequest
    notification: TaggedNotification
    response: TaggedResponse
    error: TaggedError


class EnvelopeSection(Section):
    """JSON-RPC, unless it is `tagged`."""

    message: str | None = None
    """The union of every kind of frame, if the schema has one."""
    tagged: TaggedSection | None = None
    result_tag: str | None = None
    """The key of a result whose values callers may extend."""

    @property
    def style(self) -> Literal["jsonrpc", "tagged"]:
        return "tagged" if self.tagged else "jsonrpc"


class AnnotationsSection(Section):
    method: str
    """The keyword that gives the method of a definition of params or of a result."""
    side: str
    senders: dict[str, Senders]
    """For each value of the keyword `side`, the senders of such a method."""


class MethodsSection(Section):
    requests: dict[str, str] = {}
    """For each sender, the name of the union of its requests."""
    notifications: dict[str, str] = {}
    annotations: AnnotationsSection | None = None
    senders: dict[str, Senders] = {}
    """For each method listed, its senders. This overrides the rest of the config."""
    request_suffix: str = "Request"
    result_suffix: str = "Result"
    results: dict[str, list[str]] = {}
    """For each method listed, its possible results. A revision uses those that it defines."""


class FieldEntry(Span):
    """Policy for the fields at `Class.key` or `*.key`. A later entry overrides what it sets."""

    at: list[str]
    opaque: bool = False
    never_foreign: bool = False
    essential: bool = False
    flag: bool = False
    default: JsonValue = None
    """`"{revision}"` stands for the revision's name."""
    only: list[str] = []
    tolerate: list[Tolerance] = []
    convert: str | None = None
    """A function of the package's `conversions` module, called on encode if the field is set."""
    repair: str | None = None
    """A function of the package's `repairs` module, called on decode if the field's value is invalid."""


class VersionField(Span):
    """A field in which a document states its revision."""

    pointer: str
    value: VersionValue
    """`{revision}` in it stands for the revision's name."""

    def value_at(self, revision: str) -> VersionValue:
        return self.value.replace("{revision}", revision) if isinstance(self.value, str) else self.value


class HooksSection(Section):
    """Each is `module.name`, in one of the config's `modules`."""

    adapter: str | None = None
    """Given two revisions and `translate`'s options, it returns what changes a message on its way, or None."""
    rules: str | None = None
    """Given a revision's name, it returns the `Rules` that each message must keep besides the schema."""
    session: str | None = None
    """The subclass of the runtime's `Session` that tells a `Connection` of negotiation and cancellation."""


class NamesSection(Section):
    types: dict[str, str] = {}
    """A definition's name in the schema, or a generated name, to the name wanted."""
    fields: dict[str, str] = {}
    """`Class.key` or `*.key` to the attribute wanted."""
    same: list[list[str]] = []
    """Groups of names that are one type in different revisions."""


class DiffSection(Section):
    compatibility: Compatibility = "full"
    ignore: list[str] = []
    """The ids of rules whose changes never fail a run."""
    gate_new_revisions: bool = False
    """Whether `--against` fails on what a new revision breaks in the one before it."""


class KeysSection(Section):
    """A module with a constant for each key that any revision declares inside one field."""

    under: str
    """The wire key of that field, in any class."""
    more: list[str] = []
    """Keys that only the protocol's text gives."""


class ExtensionMethod(Section):
    """A request if it has results, and else a notification. With no senders, it adds results to the protocol's."""

    senders: list[str] = []
    message: str | None = None
    """The definition of the whole message."""
    params: str | None = None
    """Or else that of its params alone."""
    results: list[str] = []


class ExtensionEntry(RevisionEntry, Span):
    """A schema that adds to the revisions from `since` to `until`, for the codecs that enable it."""

    module: str | None = None
    shared: list[str] = []
    """Its copies of the protocol's definitions. One that is equal to the protocol's need not be listed."""
    methods: dict[str, ExtensionMethod] = {}
    inherit: dict[str, str] = {}
    """For each of its records listed, the record of the protocol whose fields it has too."""
    adds: dict[str, str] = {}
    """For each record of the protocol listed, its own record with the fields to add."""
    rules: str | None = None
    summaries: str | None = None
    errata: list[Erratum] = []
    fields: list[FieldEntry] = []
    names: NamesSection = NamesSection()

    @property
    def module_name(self) -> str:
        return self.module or snake(self.name.rpartition("/")[2])


class DocsSection(Span):
    """What the generated classes say of themselves. `since` and `until` are for the revisions that `link` holds for."""

    summaries: str | None = None
    """The path of a TOML file of `Summaries`."""
    link: str | None = None
    """The address of a definition's entry, with `{revision}`, and `{name}` or `{lowercase}`."""


class Summaries(Section):
    types: dict[str, str] = {}
    fields: dict[str, str] = {}
    """By `Class.key` or `*.key`."""


class Config(Section):
    format: Literal[1] = 1
    package: str
    title: str = ""
    """The protocol's name, for the report."""
    output: str = "generated"
    """The folder that holds the package."""
    version: str = "0.1.0"
    """The version in the package's `pyproject.toml`."""
    descriptions: bool = True
    roots: Annotated[list[str], Field(min_length=1)] | None = None
    """The types to generate, with all that they use. Without it, every definition is generated."""
    surfaces: bool = True
    typed_dicts: bool = False
    modules: list[str] = []
    """Hand-written files, or folders of them, that are copied into the package."""
    dependencies: list[str] = []
    """The requirements of `modules`, for the package's `pyproject.toml`."""
    never_foreign: list[str] = []
    """Classes under which no field is foreign."""
    revisions: list[RevisionEntry]
    documents: list[DocumentEntry] = []
    errata: list[Erratum] = []
    version_fields: list[VersionField] = []
    envelope: EnvelopeSection | None = None
    methods: MethodsSection = MethodsSection()
    fields: list[FieldEntry] = []
    hooks: HooksSection = HooksSection()
    names: NamesSection = NamesSection()
    docs: DocsSection = DocsSection()
    error_codes: dict[str, int] = {}
    keys: dict[str, KeysSection] = {}
    """`NAME` gives the module `NAME_keys`."""
    extensions: list[ExtensionEntry] = []
    diff: DiffSection = DiffSection()

    _file: Path = PrivateAttr(default=Path("revgen.toml"))
    _prefix: tuple[object, ...] = PrivateAttr(default=())

    @property
    def file(self) -> Path:
        """Where this was read from. Its paths are relative to that file's folder."""
        return self._file

    def error(self, path: tuple[object, ...], cause: str, fix: str) -> RevgenError:
        """Return the error for the value at `path` in this config."""
        return RevgenError(str(self.file), pointer_to((*self._prefix, *path)), cause, fix)

    def for_extension(self, index: int, **sections: Any) -> "Config":
        """Return a config with only these sections, whose errors point into the entry of an extension."""
        own = Config(package=self.package, descriptions=self.descriptions, documents=self.documents, **sections)
        own._file, own._prefix = self._file, ("extensions", index)
        return own

    def name_clash(self, old: str, new: str) -> RevgenError:
        return self.error(("names", "types", old), f"name clash: another type is called {new}", "choose another name")

    @property
    def order(self) -> list[str]:
        return [entry.name for entry in self.revisions]

    @property
    def senders(self) -> list[str]:
        """Every sender that the config names. If it names only one, the peer that answers it is added."""
        methods, tagged = self.methods, self.envelope.tagged if self.envelope else None
        named = {*methods.requests, *methods.notifications}
        named.update(*(methods.annotations.senders.values() if methods.annotations else ()))
        if tagged:
            named |= {tagged.request.sender, tagged.notification.sender}
        if len(named) == 1:
            named.add("client" if "server" in named else "server")
        return sorted(named)
