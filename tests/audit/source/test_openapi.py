"""FastAPI's own document is the reference for what is read from the code."""

import runpy

import pytest

HEAD = """
from typing import Annotated, Optional
from fastapi import *
from fastapi.security import *
from pydantic import *
app = FastAPI()
"""
APP = """
bearer = HTTPBearer(auto_error=False)
def user(credentials=Depends(bearer)):
    if credentials is None:
        raise HTTPException(401)
User = Annotated[str, Depends(user)]
def paging(size: int, page: int = 1): ...
class Base(BaseModel):
    title: str = Field(min_length=1)
    note: Optional[str] = None
class Item(Base):
    owner_id: int = Field(alias="ownerId")
    due: float | None
    tags: list[str] = Field(default_factory=list)
    parts: list["Item"] = []
router = APIRouter(dependencies=[Security(APIKeyHeader(name="X-Key"))])
@router.post("/lists/{list_id}/items")
def add(list_id: int, item: Item, request: Request, me: User, p=Depends(paging),
        x_trace: str = Header(), q: Annotated[str, Query(alias="s")] = ""): ...
app.include_router(router)
"""


def test_an_operation_agrees_with_the_one_that_fastapi_serves(scanned, tmp_path):
    read = scanned({"main.py": HEAD + APP}).as_openapi()
    served = runpy.run_path(str(tmp_path / "project/main.py"))["app"].openapi()

    def summary(document):
        operation = document["paths"]["/lists/{list_id}/items"]["post"]
        body = operation["requestBody"]["content"]["application/json"]["schema"]
        model = document["components"]["schemas"][body["$ref"].rpartition("/")[2]]
        schemes = document["components"]["securitySchemes"]
        return (
            {
                (each["in"], each["name"], each["required"], each["schema"]["type"])
                for each in operation["parameters"]
            },
            model["required"],
            {
                name: [each["type"] for each in field.get("anyOf", [field])]
                for name, field in model["properties"].items()
            },
            {name: schemes[name] for each in operation["security"] for name in each},
        )

    assert summary(read) == summary(served)


@pytest.mark.parametrize(
    "code",
    [
        "class Item(BaseModel):\n model_config = ConfigDict(alias_generator=f)\n a_b: int",
        "class Item(BaseModel):\n a: int\n @model_validator(mode='before')\n def f(c, v): ...",
        "class Item(Unknown, BaseModel):\n a: int",
        "if x:\n class Item(BaseModel):\n  a: int\nelse:\n class Item(BaseModel):\n  b: int",
        "from elsewhere import Item",
    ],
)
def test_no_field_is_required_where_the_code_does_not_show_it(scanned, code):
    route = "\n@app.post('/items')\ndef add(item: Item): ..."
    document = scanned({"main.py": HEAD + code + route}).as_openapi()
    assert "parameters" not in document["paths"]["/items"]["post"]
    assert not any(each.get("required") for each in document["components"]["schemas"].values())


@pytest.mark.parametrize("by_name", [False, True])
def test_generated_aliases_are_the_names_of_the_fields(scanned, by_name):
    code = f"""
from pydantic.alias_generators import to_camel
class Base(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, {"populate_by_name=True" * by_name})
class Item(Base):
    unit: str
    owner_id: int
@app.post('/items')
def add(item: Item): ...
"""
    item = scanned({"main.py": HEAD + code}).as_openapi()["components"]["schemas"]["Item"]
    assert item["required"] == (["unit"] if by_name else ["unit", "ownerId"])
    either = {"anyOf": [{"required": ["ownerId"]}, {"required": ["owner_id"]}]}
    assert item.get("allOf", []) == [either] * by_name


def test_an_optional_credential_is_not_required(scanned):
    route = "@app.get('/items')\ndef items(me=Depends(HTTPBearer(auto_error=False))): ..."
    assert scanned({"main.py": HEAD + route}).as_openapi()["paths"] == {
        "/items": {"get": {"x-sure": "high"}}
    }
