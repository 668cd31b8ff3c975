"""The two sides of a test on `tests/android-phone`: tapgate as a model sees it, and the apps themselves."""

import asyncio
import json
import os
import re
import subprocess
import tempfile
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mcp import Client, StdioServerParameters
from mcp.types import ImageContent, TextContent

type Json = dict[str, Any]

# Only a failure waits this long, so it can be generous enough for a loaded machine.
PATIENCE_SECONDS = 20
JOB = re.compile(r"is still running after .*, as job (\w+)\.")


class Failure(Exception):
    """A check did not hold."""


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise Failure(otherwise)


@dataclass(frozen=True)
class Reply:
    call: str
    text: str
    is_error: bool
    pictures: int

    def __str__(self) -> str:
        return f"{self.call} -> {'refused' if self.is_error else 'done'}: {self.text}"


class Tapgate:
    """Calls tools through the official client, and waits for those that go on as jobs."""

    def __init__(self, client: Client, listed: set[str]) -> None:
        self.client = client
        self.listed = listed

    async def call(self, tool: str, /, **arguments: object) -> Reply:
        call = f"{tool} {json.dumps(arguments, ensure_ascii=False)}"
        if tool not in self.listed:
            tool, arguments = "call_tool", {"name": tool, "arguments": arguments}
        while True:
            result = await self.client.call_tool(tool, arguments)
            text = "\n".join(block.text for block in result.content if isinstance(block, TextContent))
            if not (job := JOB.search(text)):
                pictures = sum(isinstance(block, ImageContent) for block in result.content)
                return Reply(call, text, bool(result.is_error), pictures)
            tool, arguments = "job", {"id": job[1]}


class Android:
    """The phone's own socket. What it says does not pass through tapgate."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self.reader = reader
        self.writer = writer

    async def ask(self, op: str, /, **fields: object) -> Json:
        try:
            self.writer.write(json.dumps({"op": op, **fields}).encode() + b"\n")
            line = await asyncio.wait_for(self.reader.readuntil(), 6 * PATIENCE_SECONDS)
        except (OSError, EOFError) as cause:
            raise Failure(f"the phone has stopped answering: {cause!r}") from cause
        answer: Json = json.loads(line)
        require("error" not in answer, f"the phone failed at {op} {fields}: {answer}")
        return answer


async def until(read: Callable[[], Awaitable[Json]], holds: Callable[[Json], bool]) -> Json:
    """The first reading that holds, or the last one when patience runs out."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    pause = 0.002
    while not holds(reading := await read()) and time.monotonic() < deadline:
        await asyncio.sleep(pause)
        pause = min(2 * pause, 0.2)
    return reading


def new_home(binary: str, rig: Path) -> dict[str, str]:
    """The environment of a fresh home that has writes on."""
    environment = os.environ | {"TAPGATE_HOME": tempfile.mkdtemp(prefix="home-", dir=rig)}
    subprocess.run([binary, "writes", "on"], env=environment, check=True, stdout=subprocess.DEVNULL)
    return environment


@asynccontextmanager
async def connect(binary: str) -> AsyncIterator[tuple[Tapgate, Android]]:
    if "RIG" not in os.environ:
        raise SystemExit("Run this as the command of tests/android-phone.")
    rig = Path(os.environ["RIG"])
    environment = new_home(binary, rig)
    reader, writer = await asyncio.open_unix_connection(rig / "127.0.0.1_6001/socket/android")
    try:
        async with Client(StdioServerParameters(command=binary, args=["stdio"], env=environment)) as client:
            listed = {tool.name for tool in (await client.list_tools()).tools}
            yield Tapgate(client, listed), Android(reader, writer)
    finally:
        writer.close()
