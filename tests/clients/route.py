"""Taps each label in turn through the official Python client: route.py TAPGATE LABEL..."""

import asyncio
import os
import sys

from mcp import Client, StdioServerParameters
from mcp.types import TextContent


async def follow(program: str, labels: list[str]) -> None:
    server = StdioServerParameters(command=program, args=["stdio"], env=dict(os.environ))
    async with Client(server) as client:
        await client.list_tools()
        for label in labels:
            result = await client.call_tool("tap", {"label": label})
            print(*(block.text for block in result.content if isinstance(block, TextContent)))
            if result.is_error:
                raise RuntimeError(f"{label} was not tapped")


if __name__ == "__main__":
    asyncio.run(follow(sys.argv[1], sys.argv[2:]))
