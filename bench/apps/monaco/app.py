"""Monaco, the editor of Visual Studio Code."""

from bench.apps.widget import Widget

VERSION = "0.58.0"


class Monaco(Widget):
    title = f"Monaco {VERSION}"
    packages = (f"monaco-editor@{VERSION}",)


APP = Monaco
