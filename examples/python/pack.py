"""The `reader` pack: reads a list or a page that is longer than the screen."""

import json
import time

from componentize_py_types import Err
from wit.exports.tapgate.host_v0_1 import Provider, provider
from wit.imports.tapgate.host_v0_1 import input as touch
from wit.imports.tapgate.host_v0_1 import report, screen
from wit.imports.tapgate.host_v0_1.screen import Node, Snapshot, Traits
from wit.imports.tapgate.host_v0_1.types import Content_Text, Point, Reply

DEFAULT_PAGES = 10
# Slow enough that the list does not fly on past rows that were never read.
SWIPE_MS = 600
# The last of the movement, after the finger has lifted.
SETTLE_SECONDS = 0.3

MANIFEST = {
    "name": "reader",
    "version": "0.1.0",
    "description": "Reads a list or a page that is longer than the screen",
    "tools": [
        {
            "name": "read_all",
            "description": "Scroll the largest list to its end, and return its text.",
            "effect": "write",
            "uses": ["screen", "input"],
            "timeout_ms": 120_000,
            "input_schema": {
                "type": "object",
                "properties": {
                    "pages": {
                        "type": "integer",
                        "minimum": 1,
                        "maximum": 30,
                        "description": f"The most swipes (default: {DEFAULT_PAGES})",
                    }
                },
            },
        }
    ],
}


@provider.guest
class Reader(Provider):
    def describe(self) -> str:
        return json.dumps(MANIFEST)

    def call(self, name: str, arguments: str) -> Reply:
        try:
            return read_all(int(json.loads(arguments).get("pages", DEFAULT_PAGES)))
        except Err as failure:
            return reply(failure.value.message, is_error=True)


def read_all(pages: int) -> Reply:
    snapshot = screen.read()
    container = largest_list(snapshot)
    if container is None:
        return reply("Nothing on this screen scrolls. Call `screen`.", is_error=True)
    page = lines_of(snapshot)
    lines = list(page)
    for done in range(pages):
        report.progress(done, pages, f"{len(lines)} lines read")
        swipe_up(container)
        previous, page = page, lines_of(screen.read())
        if page == previous:
            return reply("\n".join(lines))
        new = page[overlap(previous, page) :]
        print(f"Swipe {done + 1} showed {len(new)} new lines.", flush=True)
        lines += new
    return reply("\n".join([*lines, "(There may be more. Call again to go on.)"]))


def largest_list(snapshot: Snapshot) -> Node | None:
    def area(node: Node) -> int:
        bounds = node.bounds
        return (bounds.right - bounds.left) * (bounds.bottom - bounds.top)

    lists = (node for node in snapshot.nodes if Traits.SCROLLABLE in node.traits)
    return max(lists, key=area, default=None)


def lines_of(snapshot: Snapshot) -> list[str]:
    """The labels inside the largest list. A parent comes before its children."""
    container = largest_list(snapshot)
    inside: set[int] = set()
    lines = []
    for place, node in enumerate(snapshot.nodes):
        if node is container or node.parent in inside:
            inside.add(place)
            lines.append(" ".join((node.text or node.description).split()))
    return [line for line in lines if line]


def overlap(previous: list[str], page: list[str]) -> int:
    """How many lines at the top of `page` were at the bottom of `previous`."""
    counts = range(min(len(previous), len(page)), 0, -1)
    return next((count for count in counts if previous[-count:] == page[:count]), 0)


def swipe_up(container: Node) -> None:
    """By half the list's height, so that every row is seen whole."""
    bounds = container.bounds
    x, quarter = (bounds.left + bounds.right) // 2, (bounds.bottom - bounds.top) // 4
    start, end = Point(x, bounds.bottom - quarter), Point(x, bounds.top + quarter)
    touch.swipe(start, end, SWIPE_MS, 0)
    time.sleep(SETTLE_SECONDS)


def reply(text: str, *, is_error: bool = False) -> Reply:
    return Reply([Content_Text(text)], None, is_error)
