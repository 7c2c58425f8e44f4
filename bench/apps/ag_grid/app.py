"""AG Grid Community."""

from bench.apps.widget import Widget

VERSION = "36.2.0"


class AgGrid(Widget):
    title = f"AG Grid {VERSION}"
    packages = (f"ag-grid-community@{VERSION}", f"@ag-grid-community/locale@{VERSION}")


APP = AgGrid
