from textwrap import dedent

import pytest

from browserbridge_mcp.features.audit.source import scan


@pytest.fixture
def scanned(tmp_path):
    """Writes files into a project, and scans it."""

    def write_and_scan(files, **options):
        for name, content in files.items():
            file = tmp_path / "project" / name
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content if isinstance(content, bytes) else dedent(content).encode())
        return scan(tmp_path / "project", **options)

    return write_and_scan
