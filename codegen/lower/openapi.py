"""The keywords that OpenAPI adds to JSON Schema."""

from .subschemas import Subschema


def is_nullable(node: Subschema) -> bool:
    """Whether `nullable: true` stands on the schema, or on a part or an arm that is written inside it."""
    if not node.document.openapi or not isinstance(node.schema, dict):
        return False
    inside = (each for keyword in ("allOf", "oneOf") for each in node.each(keyword))
    return node.schema.get("nullable") is True or any(map(is_nullable, inside))
