from typing import Annotated, Literal

from pydantic import BaseModel, Field

Email = Annotated[str, Field(pattern=r"^[^@\s]+@[^@\s]+$")]


class Login(BaseModel):
    email: Email
    password: str


class Tokens(BaseModel):
    access_token: str
    api_key: str


class ProjectCreate(BaseModel):
    name: str = Field(min_length=1)
    owner_email: Email
    seats: int = Field(ge=1)
    visibility: Literal["private", "team", "public"]
    description: str | None = None


class Project(ProjectCreate):
    id: int
    archived: bool


class Estimate(BaseModel):
    amount: float = Field(gt=0)
    unit: Literal["hours", "days"]


class TaskCreate(BaseModel):
    title: str = Field(min_length=1)
    estimate: Estimate
    assignee_id: int | None


class TaskUpdate(BaseModel):
    title: str | None = None
    done: bool | None = None


class Task(TaskCreate):
    id: int
    project_id: int
    done: bool


class MemberCreate(BaseModel):
    email: Email
    role: Literal["viewer", "editor", "admin"] = "viewer"


class Member(MemberCreate):
    id: int
    joined: bool


class Preferences(BaseModel):
    digest: Literal["never", "daily", "weekly"]
    page_size: int = Field(ge=5, le=100)
