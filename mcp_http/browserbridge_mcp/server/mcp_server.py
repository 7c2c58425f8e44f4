"""Offers the tools and the resources through the MCP SDK's server."""

from collections.abc import Callable
from importlib.metadata import version
from typing import Any

from mcp import MCPError, types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server

from browserbridge_mcp.auth.identity import Identity
from browserbridge_mcp.core.call import Call
from browserbridge_mcp.core.dispatch import call_tool
from browserbridge_mcp.core.long_results import fitted_text
from browserbridge_mcp.core.results import Json, Result
from browserbridge_mcp.core.tool import Tool
from browserbridge_mcp.core.tracing import recorded
from browserbridge_mcp.server.runtime import Runtime
from browserbridge_mcp.server.waiting import Polls, is_waiting
from browserbridge_mcp.tools import resources
from browserbridge_mcp.tools.table import INSTRUCTIONS
from browserbridge_shared import limits

Context = ServerRequestContext[Any]

_JSON = "application/json"
_CONTEXT_RESOURCE = types.Resource(
    uri=resources.CONTEXT_URI,
    name="current-page-context",
    description="The person's active tab: its address, selection and structure.",
    mime_type=_JSON,
)
_CONTENT_RESOURCE = types.ResourceTemplate(
    uri_template=resources.CONTENT_URI,
    name="current-page-content",
    description="The active tab's text as Markdown, in chunks numbered from 1.",
    mime_type=_JSON,
)
_FILE_RESOURCE = types.ResourceTemplate(
    uri_template=resources.FILE_URI,
    name="file",
    description="The bytes of a kept screenshot, a download or an upload, by its id.",
)


def create_mcp_server(bridge: Runtime, agent_of: Callable[[Context], Identity]) -> Server[Any]:
    listed = [(tool, _describe(tool)) for tool in bridge.tools.values()]
    polls = Polls()

    async def text_of(call: Call, result: Result, name: str, arguments: Json) -> str:
        """Every result's text is made here, so none can be over the limit."""
        return await fitted_text(call, polls.with_next_call(call, result, arguments), name)

    async def on_list_tools(context: Context, _: object) -> types.ListToolsResult:
        agent = agent_of(context)
        return types.ListToolsResult(tools=[entry for tool, entry in listed if tool.is_for(agent)])

    async def on_call_tool(
        context: Context, params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        call, arguments = Call(bridge, agent_of(context)), params.arguments or {}
        call.max_bytes = limits.RESULT_BYTES
        with call.cancellable():
            result = await call_tool(bridge.tools, call, params.name, arguments)
        return _as_blocks(result, await text_of(call, result, params.name, arguments))

    async def on_read_resource(
        context: Context, params: types.ReadResourceRequestParams
    ) -> types.ReadResourceResult:
        if not resources.is_resource(params.uri):
            error = resources.invalid_uri()
            message = f"{error.body.code}: {error.body.message}"
            raise MCPError(types.INVALID_PARAMS, message, error.to_result())
        call = Call(bridge, agent_of(context))
        with call.cancellable(), recorded(call, "resources/read"):
            result = await resources.read_resource(call, params.uri)
            call.outcome = result.code
        if result.body["ok"] and params.uri.startswith(resources.FILE_PREFIX):
            file = result.body["data"]
            blob = types.BlobResourceContents(
                uri=params.uri, mime_type=file["mimeType"], blob=file["base64"]
            )
            return types.ReadResourceResult(contents=[blob])
        text = await text_of(call, result, "resources/read", {})
        return types.ReadResourceResult(
            contents=[types.TextResourceContents(uri=params.uri, mime_type=_JSON, text=text)]
        )

    server: Server[Any] = Server(
        "browserbridge",
        version=version("browserbridge"),
        instructions=INSTRUCTIONS,
        # No schema has an `x-mcp-header`, and the SDK would search it for one at every call.
        get_tool_input_schema=lambda _: None,
        on_list_tools=on_list_tools,
        on_call_tool=on_call_tool,
        on_list_resources=_list_resources,
        on_list_resource_templates=_list_resource_templates,
        on_read_resource=on_read_resource,
        on_list_prompts=_list_prompts,
    )
    # The SDK's way to turn off its OpenTelemetry spans, which we do not export.
    server.middleware.clear()
    return server


def _describe(tool: Tool) -> types.Tool:
    return types.Tool(
        name=tool.name,
        description=tool.description,
        input_schema=tool.input_schema,
        annotations=types.ToolAnnotations(
            read_only_hint=tool.read_only, destructive_hint=not tool.read_only
        ),
    )


def _as_blocks(result: Result, text: str) -> types.CallToolResult:
    blocks: list[types.ContentBlock] = [types.TextContent(text=text)]
    if result.image:
        blocks.append(
            types.ImageContent(data=result.image.base64, mime_type=result.image.mime_type)
        )
    has_failed = not (result.body["ok"] or is_waiting(result))
    return types.CallToolResult(content=blocks, is_error=has_failed)


async def _list_resources(_: Context, __: object) -> types.ListResourcesResult:
    return types.ListResourcesResult(resources=[_CONTEXT_RESOURCE])


async def _list_resource_templates(_: Context, __: object) -> types.ListResourceTemplatesResult:
    return types.ListResourceTemplatesResult(resource_templates=[_CONTENT_RESOURCE, _FILE_RESOURCE])


async def _list_prompts(_: Context, __: object) -> types.ListPromptsResult:
    # Some clients ask whatever the server declares, and report "method not found" as a fault.
    return types.ListPromptsResult(prompts=[])
