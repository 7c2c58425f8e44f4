"""All data, in one JSON file."""

import json
import os
from pathlib import Path
from typing import Annotated, Any

from fastapi import Depends, HTTPException

Row = dict[str, Any]
SEED = Path(__file__).with_name("seed.json")


class Store:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.tables: dict[str, list[Row]] = json.loads(
            (path if path.exists() else SEED).read_text("utf-8")
        )
        self.save()

    def save(self) -> None:
        draft = self.path.with_suffix(".tmp")
        draft.write_text(json.dumps(self.tables), "utf-8")
        draft.replace(self.path)

    def where(self, table: str, **values: Any) -> list[Row]:
        return [row for row in self.tables[table] if values.items() <= row.items()]

    def get(self, table: str, row_id: int) -> Row:
        if rows := self.where(table, id=row_id):
            return rows[0]
        raise HTTPException(404, f"No such entry in {table}")

    def add(self, table: str, values: Row) -> Row:
        row = {"id": max((row["id"] for row in self.tables[table]), default=0) + 1, **values}
        self.tables[table].append(row)
        self.save()
        return row

    def update(self, table: str, row_id: int, values: Row) -> Row:
        row = self.get(table, row_id)
        row.update(values)
        self.save()
        return row

    def remove(self, table: str, row_id: int) -> None:
        self.tables[table].remove(self.get(table, row_id))
        self.save()


_store = Store(Path(os.environ.get("STORE_FILE", "store.json")))


def get_store() -> Store:
    return _store


Db = Annotated[Store, Depends(get_store)]
