"""import-linter compares siblings, so it misses a cycle between a package and its own module."""

import tomllib
from graphlib import TopologicalSorter
from pathlib import Path

import grimp


def test_no_python_module_is_in_an_import_cycle():
    project = tomllib.loads((Path(__file__).parent.parent / "pyproject.toml").read_text("utf-8"))
    graph = grimp.build_graph(*project["tool"]["importlinter"]["root_packages"], cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    # This raises an error that names the cycle.
    assert set(TopologicalSorter(imports).static_order()) == graph.modules
