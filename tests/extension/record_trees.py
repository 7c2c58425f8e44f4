"""Records the trees that the tests in unit/view read, with the real content script in Chromium.

Each page in tests/pages/trees gets a JSON file beside it. That holds the tree as the page loaded,
and one more after each function in the page's `window.changes`.

Run it from the repository's root: .venv/bin/python -m tests.extension.record_trees
"""

import re
import tempfile
from pathlib import Path

from browserbridge_cli.presets import Presets
from tests.support.browser import Chromium
from tests.support.devtools import attach, find_worker
from tests.support.polling import wait_until
from tests.support.site import PAGES, Site

# The real origin has a new port in each run.
ORIGIN = "https://site.example"

# This runs in the worker. One connection serves all trees, so that elements keep their ids.
RECORD = """async (url) => {
  const { id: tabId } = await chrome.tabs.create({ url });
  while ((await chrome.tabs.get(tabId)).status !== "complete")
    await new Promise((resolve) => setTimeout(resolve, 50));
  const inject = async (script) =>
    (await chrome.scripting.executeScript({ target: { tabId }, ...script }))[0].result;
  await inject({ files: ["content.js"] });
  const port = chrome.tabs.connect(tabId);
  const readTree = () => new Promise((resolve) => {
    port.onMessage.addListener((replies) => replies[0] && resolve(replies[0].result?.root));
    port.postMessage([{ id: 1, name: "tree", args: [], deadline: Date.now() + 30000 }]);
  });
  const trees = { loaded: await readTree() };
  const names = await inject({ world: "MAIN", func: () => Object.keys(window.changes ?? {}) });
  for (const name of names) {
    await inject({ world: "MAIN", func: (name) => window.changes[name](), args: [name] });
    trees[name] = await readTree();
  }
  if (!Object.values(trees).every(Boolean)) throw new Error(`No tree of ${url}`);
  return JSON.stringify(trees);
}"""


def main(folder: Path) -> None:
    with (
        Site() as site,
        Chromium(folder, Presets(), site.start_url, debugging=True) as browser,
        attach(find_worker(browser)) as worker,
    ):
        wait_until(lambda: worker.evaluate("!!globalThis.chrome?.tabs"), "the worker to load")
        for page in sorted((PAGES / "trees").glob("*.html")):
            trees = worker.evaluate(f"({RECORD})('{site.origin}/trees/{page.name}')")
            # One element on each line keeps a diff readable.
            lines = re.sub(r'(?=\{"role":"(?!text"))', "\n", trees.replace(site.origin, ORIGIN))
            page.with_suffix(".json").write_text(f"{lines}\n", encoding="utf-8")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
