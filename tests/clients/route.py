"""Taps each label in turn through the official Python client: route.py TAPGATE|URL LABEL...

A URL takes its token from MCP_TOKEN.
"""

import asyncio
import os
import sys

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from mcp.types import TextContent


def client_of(target: str) -> Client:
    if target.startswith("http:"):
        http = httpx2.AsyncClient(headers={"Authorization": f"Bearer {os.environ['MCP_TOKEN']}"}, timeout=60)
        return Client(streamable_http_client(target, http_client=http))
    return Client(StdioServerParameters(command=target, args=["stdio"], env=dict(os.environ)))


async def follow(target: str, labels: list[str]) -> None:
    async with client_of(target) as client:
        await client.list_tools()
        for label in labels:
            result = await client.call_tool("tap", {"label": label})
            print(*(block.text for block in result.content if isinstance(block, TextContent)))
            if result.is_error:
                raise RuntimeError(f"{label} was not tapped")


if __name__ == "__main__":
    asyncio.run(follow(sys.argv[1], sys.argv[2:]))
