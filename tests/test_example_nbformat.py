"""Jupyter notebooks: a document format."""

import json
from functools import partial

import nbformat
import pytest
from nbformat import v4

from support.examples import build_example, made_up_names, type_errors
from support.instances import Instances
from support.mutants import Mutants
from support.verdicts import Judge


@pytest.fixture(scope="module")
def built(data, tmp_path_factory):
    return build_example("nbformat", data, tmp_path_factory.mktemp("nbformat"))


@pytest.fixture(scope="module")
def package(built):
    return built[0]


@pytest.fixture
def written():
    """A notebook as `nbformat` writes it."""
    outputs = [
        v4.new_output("stream", text="one\ntwo\n"),
        v4.new_output("execute_result", {"text/plain": "3", "application/json": {"a": [1]}}, execution_count=1),
        v4.new_output("display_data", {"image/png": "aGk="}, metadata={"image/png": {"width": 3}}),
        v4.new_output("error", ename="ValueError", evalue="no", traceback=["line"]),
    ]
    cells = [v4.new_markdown_cell("# Title\ntext"), v4.new_code_cell("1 + 2", outputs=outputs), v4.new_raw_cell("raw")]
    metadata = {"kernelspec": {"name": "python3", "display_name": "Python 3"}, "vendor": {"x": 1}}
    return nbformat.writes(v4.new_notebook(cells=cells, metadata=metadata))


@pytest.mark.parametrize("revision", ["4.0", "4.2", "4.4", "4.5"])
def test_notebooks_agree_with_jsonschema(built, revision):
    package, schemas = built
    schema = schemas[revision]
    judge, oracle, mutants = Judge(package, revision), Instances(schema), Mutants(schemas.values())
    for name, part in {"Document": schema, "cell": "cell", "output": "output"}.items():
        for value in oracle.valid(part, 25):
            for each in (value, *mutants.of(value, 12)):
                assert judge.fault_as(name, each, partial(oracle.accepts, part)) is None, each


def test_a_notebook_written_by_nbformat_decodes_and_comes_back_whole(package, written):
    codec, types = package.Codec("4.5", strict=True), package.types
    notebook = codec.decode(written)
    assert type(notebook) is types.Notebook
    assert [type(cell) for cell in notebook.cells] == [types.MarkdownCell, types.CodeCell, types.RawCell]
    outputs = [types.Stream, types.ExecuteResult, types.DisplayData, types.Error]
    assert [type(output) for output in notebook.cells[1].outputs] == outputs
    assert notebook.metadata.kernelspec.display_name == "Python 3"
    assert json.loads(codec.encode(notebook)) == json.loads(written)


def test_an_older_revision_is_written_without_cell_ids(package, written):
    notebook, drops = package.Codec("4.5").decode(written), []
    notebook.nbformat_minor = 4
    older = json.loads(package.Codec("4.4", on_drop=drops.append).encode(notebook))
    nbformat.validate(older)
    assert [each.pointer for each in drops] == [f"/cells/{index}/id" for index in range(3)]
    with pytest.raises(package.ProtocolError, match="/cells/0/id: this key is required"):
        package.Codec("4.5").decode(older)


def test_no_name_is_numbered(package):
    assert made_up_names(package) == []


def test_the_package_passes_the_strict_type_checker(package):
    program = """
from notebook_codec import Codec, types

notebook: types.Notebook = Codec("4.5").decode(b"")
counts: list[int | None] = [cell.execution_count for cell in notebook.cells if isinstance(cell, types.CodeCell)]
"""
    assert type_errors(package, program) == ""
