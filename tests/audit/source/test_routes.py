"""In each project, `HERE` marks the line of the handler of `POST /api/items/7/tags`."""

from textwrap import dedent

import pytest

from browserbridge_mcp.features.audit.source import Place

PROJECTS = {
    "fastapi": {
        "back/app/__init__.py": "",
        "back/app/config.py": """
            class Settings(BaseSettings):
                API: str = "/api"
            settings = Settings()
        """,
        "back/app/main.py": """
            import fastapi
            from app.config import settings
            from . import items
            def add_routes(app):
                app.include_router(items.router, prefix=f"{settings.API}")
            def create_app():
                made = fastapi.FastAPI()
                add_routes(made)
        """,
        "back/app/items.py": """
            from fastapi import APIRouter
            router = APIRouter(prefix="/items")
            @router.post("/{id}/tags")
            async def add(id: int): ...  # HERE
        """,
    },
    "flask": {
        "app.py": """
            from flask import Flask
            from items import bp
            app = Flask(__name__)
            app.register_blueprint(bp, url_prefix="/api/items")
        """,
        "items.py": """
            from flask import Blueprint
            bp = Blueprint("items", __name__, url_prefix="/replaced")
            @bp.route("/<int:id>/tags", methods=["POST"])
            def add(id): ...  # HERE
        """,
    },
    "django": {
        "site/settings.py": 'ROOT_URLCONF = "site.urls"',
        "site/urls.py": 'urlpatterns = [path("api/", include("items.urls"))]',
        "items/urls.py": r"""
            from . import views
            urlpatterns = [re_path(r"^items/(?P<pk>\d+)/tags$", views.Tags.as_view())]
        """,
        "items/views.py": """
            class Tags(View):
                def post(self, request, pk): ...  # HERE
        """,
    },
    "django rest framework": {
        "settings.py": 'ROOT_URLCONF = "urls"',
        "urls.py": """
            class Items(ModelViewSet):
                @action(detail=True, methods=["post"])
                def tags(self, request, pk): ...  # HERE
            router = DefaultRouter()
            router.register("items", Items)
            urlpatterns = [path("api/", include(router.urls))]
        """,
    },
    "express": {
        "app.js": """
            const app = require("express")();
            app.use(cors());
            app.use("/api", auth, require("./routes"));
        """,
        "routes/index.js": """
            import { Router } from "express";
            import items from "./items.js";
            const api = Router();
            api.use("/items", items);
            export default api;
        """,
        "routes/items.ts": """
            import express from "express";
            import * as tags from "../tags";
            const router = express.Router();
            router.route("/:id/tags")
              .post(validate(schema), tags.add);
        """,
        "tags.ts": "\nexport async function add(req, res) {} // HERE",
    },
    "express, exported as it is made": {
        "serve.js": """
            const express = require('express'), app = express()
            app.use('/api', express.json(), require('./routes'))
        """,
        "routes/index.js": """
            const r = module.exports = require('express').Router()
            r.use('/items', require('./items'))
        """,
        "routes/items.js": """
            module.exports = items = require('express').Router()
            items.post('/:id/tags', (request, answer) => answer.end()) // HERE
        """,
    },
    "hono": {
        "src/index.ts": """
            import { Hono } from "hono";
            import { items } from "./items";
            const app = new Hono<{ Bindings: Env }>().basePath("/api");
            app.route("/items", items);
        """,
        "src/items.ts": """
            import { Hono } from "hono";
            export const items = new Hono()
              .get("/", (c) => c.json([]))
              .post("/:id{[0-9]+}/tags", (c) => c.json({})); // HERE
        """,
    },
    "fastify": {
        "server.js": """
            import Fastify from "fastify";
            import items from "./items.js";
            const app = Fastify();
            app.register(items, { prefix: "/api/items" });
        """,
        "items.js": """
            export default async function (fastify) {
              fastify.route({ method: "POST", url: "/:id/tags", handler: async () => {} }); // HERE
            }
        """,
    },
    "next": {"src/app/(x)/api/items/[id]/tags/route.ts": "\nexport function POST() {} // HERE"},
    "nuxt": {"server/api/items/[id]/tags.post.ts": "export default defineEventHandler(f) // HERE"},
    "rails": {
        "config/routes.rb": """
            Rails.application.routes.draw do
              namespace :api do
                resources :users, only: [:index]
                resources :items, only: %i[show] do
                  member do
                    get :preview
                  end
                  resources :tags,
                    only: :create
                end
              end
            end
        """,
        "app/controllers/api/tags_controller.rb": "class A\n  def create # HERE\n  end\nend",
    },
    "net/http": {
        "main.go": """
            func main() {
            \tmux := http.NewServeMux()
            \tmux.HandleFunc("POST /api/items/{id}/tags", s.addTag)
            }
            func (s *Server) addTag(w http.ResponseWriter, r *http.Request) {} // HERE
        """,
    },
    "gin": {
        "main.go": """
            import "example.com/shop/items"
            func main() {
            \tr := gin.Default()
            \tapi := r.Group("/api")
            \titems.Register(api)
            }
        """,
        "items/routes.go": """
            func Register(parent *gin.RouterGroup) {
            \tg := parent.Group("/items")
            \tg.POST("/:id/tags", func(c *gin.Context) {}) // HERE
            }
        """,
    },
    "nested groups": {
        "routers/init.go": """
            import (
            \tapiv1 "example.com/forge/routers/api"
            )
            func All() *web.Router {
            \tr := web.NewRouter()
            \tr.Mount("/api", apiv1.Routes())
            }
        """,
        "routers/api/api.go": """
            import (
            \t"example.com/forge/routers/api/item"
            )
            func Routes() *web.Router {
            \tm := web.NewRouter()
            \taddTagRoutes := func() {
            \t\tm.Combo("/tags").
            \t\t\tPost(bind(api.Tag{}), item.AddTag)
            \t}
            \tm.Group("/items", func() {
            \t\tm.Group("/{id:[0-9]+}", func() {
            \t\t\taddTagRoutes()
            \t\t}, reqToken())
            \t})
            }
        """,
        "routers/api/item/tag.go": "\nfunc AddTag(ctx *context.APIContext) {} // HERE",
        "routers/web/item/tag.go": "func AddTag(ctx *context.Context) {}",
    },
    "spring": {
        "src/main/java/com/example/Items.java": """
            @RestController
            @RequestMapping("/api/items")
            public class Items {
              @PostMapping(value = "/{id}/tags", produces = "a/b") // HERE
              Tag add() {}
            }
        """,
    },
    "nest": {
        "items.controller.ts": """
            @Controller("items")
            export class Items {
              @Post(":id/tags") // HERE
              add() {}
            }
        """,
    },
}


@pytest.mark.parametrize("name", PROJECTS)
def test_a_handler_is_found_through_its_prefixes(scanned, name):
    [(file, line)] = [
        (file, number)
        for file, text in PROJECTS[name].items()
        for number, line in enumerate(dedent(text).split("\n"), 1)
        if "HERE" in line
    ]
    is_resolved = name not in ("spring", "nest")
    expected = Place(file, line, "high" if is_resolved else "medium")
    sources = scanned(PROJECTS[name])
    assert sources.handler("POST", "/api/items/7/tags") == expected
    assert sources.handler("PUT", "/api/items/7/tags") == expected
    assert sources.handler("POST", "/api/items/7/labels") is None
    assert sources.request_site("POST", "/api/items/7/tags") is None
    document = sources.as_openapi()
    assert document["x-incomplete"] == (name in ("spring", "nest", "next", "nuxt"))
    [operations] = [
        each for path, each in document["paths"].items() if path.rstrip("/")[-4:] == "tags"
    ]
    assert list(operations) == ["post"]


def test_routes_are_incomplete_when_something_unread_is_mounted(scanned):
    server = 'const app = require("express")();\napp.get("/a", f);\napp.use("/b", %s);'
    for mounted, is_incomplete in (("graphql(schema)", True), ('express.static("b")', False)):
        assert scanned({"app.js": server % mounted}).as_openapi()["x-incomplete"] == is_incomplete


def test_a_computed_prefix_makes_a_route_doubtful(scanned):
    sources = scanned(
        {
            "main.py": """
                app = FastAPI()
                router = APIRouter()
                @router.get("/items")
                def items(): ...
                app.include_router(router, prefix=os.environ["PREFIX"])
            """
        }
    )
    assert sources.handler("GET", "/a/b/items") == Place("main.py", 5, "low")
    document = sources.as_openapi()
    assert document["x-incomplete"]
    assert document["paths"]["/{unknown}/items"]["get"]["x-sure"] == "low"
