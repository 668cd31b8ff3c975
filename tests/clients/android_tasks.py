"""Does tasks in the test phone's apps as a model would, and judges each by the app's own state.

tests/android-phone -- python android_tasks.py TAPGATE [TASK...] [--time-silent-view]
"""

import argparse
import asyncio
import contextlib
import itertools
import os
import re
import statistics
import sys
import textwrap
import time
from collections.abc import Awaitable, Callable
from pathlib import Path

from android_phone import Failure, connect, require
from android_user import User

type Task = Callable[[User], Awaitable[None]]

TASKS: dict[str, tuple[str, Task]] = {}
SILENT_VIEW_BAR_MS = 300
# An action ends after this much quiet.
QUIET_MS = 150
# Android tells an accessibility service where links are from this level on.
FIRST_API_WITH_LINKS = 26


def task(app: str) -> Callable[[Task], Task]:
    """Registers a task, which starts in a fresh instance of the app, opened from its icon."""

    def register(function: Task) -> Task:
        TASKS[function.__name__] = (app, function)
        return function

    return register


@task("Network")
async def switch(user: User) -> None:
    await user.tap("Wi-Fi", checked=True)
    await user.expect(wifi=True, touches=1)
    reply = await user.tap("Wi-Fi", checked=True, observe="image")
    require(reply.pictures == 1, "the reply should have a picture")
    await user.expect(wifi=True, touches=1)


@task("Network")
async def partial_labels(user: User) -> None:
    await user.see("Not connected")
    await user.is_refused("wait_for", label="Connected", timeout_ms=200)
    await user.is_refused("tap", label="Speaker 1")
    await user.is_refused("tap", label="Speaker", exact=True)
    await user.is_refused("tap", label="the network")
    await user.do("tap", label="Speaker")
    await user.do("tap", label="the network", contains=True)
    await user.see("Connected")
    await user.expect(pressed=["Speaker 12", "Join the network"], status="Connected")


@task("Contacts")
async def list_far_row(user: User) -> None:
    await user.see("Contact 1")
    reply = await user.is_refused("tap", label="Contact 73")
    require("scroll" in reply.text, "the refusal should say that the list can scroll")
    for label in ("Contact 73", "Contact 120", "Contact 7"):
        await user.do("scroll_to", label=label)
        await user.do("tap", label=label)
    await user.expect(pressed=["Contact 73", "Contact 120", "Contact 7"])


@task("Contacts")
async def list_covered_rows(user: User) -> None:
    await user.see("Contact 1")
    state = await user.state()
    hidden, half_hidden = state["under_bar"][0], state["middle_under_button"][0]
    await user.cannot_reach(hidden)
    await user.do("tap", label=half_hidden)
    await user.do("scroll_to", label=hidden)
    await user.do("tap", label=hidden)
    await user.do("tap", label="Add")
    await user.expect(pressed=[half_hidden, hidden, "Add"])


@task("Contacts")
async def list_pages(user: User) -> None:
    """Paging down shows every row, and skips none that lay under the bar."""
    await user.see("Contact 1")
    seen: list[set[int]] = []
    for _ in range(4):
        outline = (
            await user.do("scroll", direction="down", observe="full") if seen else await user.do("screen")
        )
        seen.append({int(number) for number in re.findall(r'"Contact (\d+)"', outline.text)})
    for before, after in itertools.pairwise(seen):
        require(after and min(before) + 3 <= min(after) <= max(before) + 1, f"the pages showed {seen}")
    state = await user.expect(pressed=[])
    require(min(seen[-1]) - state["first"] in (0, 1), "the last outline is not where the list came to rest")
    await user.do("scroll", direction="up")
    require((await user.state())["first"] < state["first"], "the list did not go back")


@task("Contacts")
async def list_fling(user: User) -> None:
    """A touch on a list that still moves would only stop it, or open another row."""
    await user.see("Contact 1")
    # A stall in the middle of a swipe makes a drag of it.
    for _ in range(5):
        reply = await user.do("swipe", direction="up", duration_ms=120, observe="full")
        if (await user.state())["flings"]:
            break
    else:
        raise Failure("no swipe became a fling")
    rows = re.findall(r'"(Contact \d+)"', reply.text)
    require(rows, "the reply shows no row")
    row = rows[len(rows) // 2]
    await user.do("tap", label=row)
    await user.expect(pressed=[row])


@task("Recipes")
async def scroll_view(user: User) -> None:
    await user.see("Recipe 1")
    await user.do("scroll", direction="down")
    state = await user.state()
    require(state["page_height"] / 3 < state["page"] <= state["page_height"], "that was not one page")
    for label in ("Recipe 41", "Recipe 60"):
        await user.do("scroll_to", label=label, direction="down")
        await user.do("tap", label=label)
    await user.expect(pressed=["Recipe 41", "Recipe 60"], strip=0)


@task("Recipes")
async def strip(user: User) -> None:
    await user.see("Basque")
    await user.do("scroll_to", label="Omani", **{"in": "Basque"})
    await user.do("tap", label="Omani")
    far = await user.expect(pressed=["Omani"], page=0)
    await user.do("scroll", direction="left", label="Omani")
    require((await user.state())["strip"] < far["strip"], "the strip did not go back")
    await user.expect(pressed=["Omani"], page=0)


@task("Plans")
async def pager(user: User) -> None:
    await user.see("Basic plan")
    await user.cannot_reach("Family plan")
    await user.do("scroll", direction="right")
    await user.expect(page="Family")
    await user.do("tap", label="Choose")
    await user.do("scroll_to", label="Business plan", direction="right")
    await user.do("tap", label="Choose")
    await user.do("swipe", direction="right")
    await user.expect(page="Student", pressed=["Choose Family", "Choose Business"])


@task("Notes")
async def dialog(user: User) -> None:
    await user.tap("Close note")
    await user.see("Keep your changes?")
    await user.is_refused("tap", label="Save")
    await user.cannot_reach("Pin note")
    await user.do("tap", label="Don't save")
    await user.expect(dialog=False, pressed=["Close note", "Don't save"])


@task("Notes")
async def popup_menu(user: User) -> None:
    await user.tap("More")
    await user.see("Word count")
    # It can be seen, but a touch outside the menu only closes the menu.
    await user.is_refused("tap", label="Close note")
    await user.do("tap", label="Print")
    await user.expect(pressed=["More", "Print"])


@task("Notes")
async def popup_window(user: User) -> None:
    await user.tap("Help")
    await user.see("Got it")
    await user.cannot_reach("Erase note")
    await user.do("tap", label="Pin note")
    await user.do("tap", label="Got it")
    await user.tap("Erase note")
    await user.expect(tip=False, pressed=["Help", "Pin note", "Got it", "Erase note"])


@task("Mail")
async def drawer(user: User) -> None:
    await user.see("Showing Inbox")
    await user.cannot_reach("Drafts")
    await user.do("tap", label="Open folders")
    await user.expect(open=True)
    await user.cannot_reach("Archive all")
    await user.do("tap", label="Drafts")
    await user.see("Showing Drafts")
    await user.tap("Archive all")
    await user.expect(open=False, pressed=["Open folders", "Drafts", "Archive all"])


@task("Files")
async def sheet(user: User) -> None:
    await user.see("Rename")
    rename = await user.ref_of("Rename")
    await user.do("tap", label="Actions")
    await user.expect(open=True)
    await user.cannot_reach("Rename")
    await user.is_refused("tap", ref=rename)
    await user.cannot_reach("Details")
    await user.do("tap", label="Make a copy")
    await user.tap("Rename")
    await user.expect(open=False, pressed=["Actions", "Make a copy", "Rename"])


@task("Rooms")
async def spinner_by_taps(user: User) -> None:
    await user.tap("Theatre")
    await user.tap("Banquet")
    await user.expect(seating="Banquet", room="Room 1", pressed=[])


@task("Rooms")
async def spinner_by_value(user: User) -> None:
    await user.see("Theatre")
    await user.do("set_value", label="Theatre", value="Classroom")
    await user.do("set_value", label="Room 1", value="Room 34")
    await user.expect(seating="Classroom", room="Room 34")
    await user.do("set_value", label="Room 34", value="Room 3")
    await user.expect(seating="Classroom", room="Room 3")
    reply = await user.attempt("set_value", label="Classroom", value="Cabaret")
    require(reply.is_error, "there is no such option")
    await user.expect(seating="Classroom", room="Room 3", pressed=[])


@task("Sound")
async def sliders(user: User) -> None:
    await user.see("Volume")
    await user.do("set_value", label="Volume", value=12)
    await user.do("set_value", label="Balance", value="50%")
    await user.expect(chosen={"Volume": 12, "Balance": 100})
    _, line = (await user.line_of("Volume")).split(maxsplit=1)
    require(re.search(r"\b(12|80 ?%)", line), "the outline should show the slider's value")
    await user.is_refused("set_value", label="Volume", value=16)
    await user.is_refused("set_value", label="Alarm", value=2)


@task("Sound")
async def rating(user: User) -> None:
    await user.see("Rating")
    await user.do("set_value", ref=await user.ref_of("Rating"), value=4)
    await user.expect(chosen={"Rating": 4})


@task("Timer")
async def number_picker(user: User) -> None:
    await user.see("Start")
    await user.do("set_value", label="5", value="25")
    await user.expect(minutes=25, tone="Bell")
    await user.do("set_value", label="25", value="22")
    await user.expect(minutes=22, tone="Bell", pressed=[])


@task("Timer")
async def word_picker(user: User) -> None:
    await user.see("Start")
    await user.do("set_value", label="Bell", value="Gong")
    await user.expect(minutes=5, tone="Gong")
    await user.do("set_value", label="Gong", value="Chime")
    await user.expect(minutes=5, tone="Chime", pressed=[])
    require((await user.attempt("set_value", label="Chime", value="Siren")).is_error, "there is no such tone")


@task("Birthday")
async def date_wheels(user: User) -> None:
    await user.see("Done")
    for shown, wanted in (("1990", "1984"), ("Mar", "Jul"), ("10", "23")):
        await user.do("set_value", label=shown, value=wanted)
    await user.expect(date="1984-07-23", pressed=[])


@task("Calendar")
async def date_calendar(user: User) -> None:
    await user.see("10 March 2024")
    await user.cannot_reach("15 April 2024")
    await user.do("tap", label="Next month")
    await user.see("10 March 2024", gone=True)
    await user.tap("15 April 2024")
    await user.expect(date="2024-04-15")


@task("Account")
async def captioned_fields(user: User) -> None:
    await user.see("Full name")
    await user.do("type_text", label="Full name", text="Zoë Ångström")
    reply = await user.do("type_text", label="Password", text="plum-tree-41")
    await user.expect(name="Zoë Ångström", password="plum-tree-41", phone="", email="")
    require("plum" not in reply.text + (await user.do("screen")).text, "the password can be read")


@task("Account")
async def masked_field(user: User) -> None:
    await user.see("Phone")
    await user.do("type_text", label="Phone", text="5550142368")
    await user.expect(phone="(555) 014-2368", name="")


@task("Account")
async def button_under_keyboard(user: User) -> None:
    await user.see("Email")
    touches = (await user.state())["keyboard_touches"]
    await user.do("type_text", label="Email", text="zoe.example.org")
    await user.expect(email="zoe.example.org", keyboard=True)
    await user.cannot_reach("Register")
    await user.do("hide_keyboard")
    await user.expect(keyboard=False)
    # With no keyboard to hide, it must not leave the page.
    await user.attempt("hide_keyboard")
    await user.tap("Register")
    await user.expect(pressed=["Register"], error=True, keyboard_touches=touches)
    require("That is no address" in await user.line_of("zoe.example.org"), "the field should show its error")
    await user.do("type_text", label="Email", text="zoe@example.org", replace=True)
    await user.do("hide_keyboard")
    await user.tap("Register")
    await user.expect(email="zoe@example.org", pressed=["Register", "Register"], error=False)


@task("Verify")
async def code_boxes(user: User) -> None:
    await user.see("Digit 1")
    await user.do("type_text", label="Digit 1", text="408817")
    await user.expect(boxes=list("408817"))


@task("Terms")
async def links(user: User) -> None:
    await user.see("Welcome")
    state = await user.state()
    wanted = ["help pages", "privacy policy", "terms and conditions"]
    if state["api"] < FIRST_API_WITH_LINKS:
        for link in wanted:
            await user.is_refused("tap", label=link)
        await user.expect(pressed=[], agreed=False, touches=0)
        return
    require(state["link_wraps"], "the app failed to break its link over two lines")
    for link in wanted:
        await user.do("tap", label=link)
    await user.expect(pressed=wanted, agreed=False)


@task("Terms")
async def consent_box(user: User) -> None:
    """The middle of this box is a link."""
    await user.tap("I agree to the terms", checked=True)
    await user.expect(agreed=True, pressed=[])


@task("Silent")
async def silent_change(user: User) -> None:
    await user.tap("Refresh", observe="none")
    await user.do("wait_for", label="Up to date", timeout_ms=60_000)
    answered_ms = 1000 * time.time()
    state = await user.expect(pressed=["Refresh"])
    # Tells an answer to the change from a last look at the time-out, however loaded the machine is.
    require(answered_ms - state["changed_at_ms"][0] < 30_000, "wait_for slept through the change")


@task("Silent")
async def silent_loading(user: User) -> None:
    """The page loads in steps that are closer together than the quiet that ends an action."""
    for _ in range(5):
        reply = await user.tap("Search", observe="full")
        await user.see("No more results")
        steps = (await user.state())["changed_at_ms"]
        longest_pause = max(after - before for before, after in itertools.pairwise(steps))
        if "No more results" in reply.text:
            await user.expect(pressed=["Search"])
            return
        require(longest_pause >= QUIET_MS, f"a half-loaded page, whose longest pause was {longest_pause} ms")
        await user.open("Silent")
    raise Failure("the machine is too busy for the app to keep its pace")


@task("Freezer")
async def frozen_app(user: User) -> None:
    await user.see("Ready")
    thaw = Path(os.environ["RIG"], f"thaw-{time.monotonic_ns()}")
    await user.android.ask("command", thaw_file=str(thaw))
    try:
        reply = await user.attempt("tap", label="Export")
        require("not responding" in reply.text, "the tap should say that the app is not responding")
        reply = await user.attempt("tap", label="Discard")
        require(reply.is_error and "not responding" in reply.text, "a frozen app should not be tapped")
    finally:
        thaw.touch()
    await user.see("Exported")
    await user.do("tap", label="Finish")
    await user.expect(pressed=["Export", "Finish"], touches=2)


async def time_silent_view(user: User) -> None:
    await user.see("Refresh")
    delays = []
    for change in range(20):
        label = f"Change {change}"
        # From 0.2 s to 3.1 s into the wait, in steps that no polling period divides.
        await user.android.ask("command", text=label, after_ms=200 + 151 * change)
        await user.see(label)
        answered_ms = 1000 * time.time()
        delays.append(answered_ms - (await user.state())["changed_at_ms"][change])
    print(
        f"wait_for answered {len(delays)} silent changes after {statistics.median(delays):.0f} ms (median), "
        f"and {max(delays):.0f} ms at worst."
    )
    require(max(delays) <= SILENT_VIEW_BAR_MS, f"the bar is {SILENT_VIEW_BAR_MS} ms")


async def passes(user: User, name: str, app: str, function: Task) -> bool:
    began = time.monotonic()
    try:
        await user.open(app)
        await function(user)
    except Failure as failure:
        print(f"FAILED {name}: {failure}")
        for reply in user.replies[-3:]:
            print(textwrap.indent(str(reply), "    "))
        with contextlib.suppress(Failure):
            print(f"    Android: {await user.android.ask('state')}", flush=True)
        return False
    print(f"ok     {name} ({time.monotonic() - began:.1f} s)", flush=True)
    return True


async def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tapgate", help="the binary")
    parser.add_argument("tasks", nargs="*", metavar="TASK", help="by default, all of them")
    parser.add_argument(
        "--time-silent-view", action="store_true", help="time wait_for, and do only named tasks"
    )
    given = parser.parse_intermixed_args()
    if unknown := [name for name in given.tasks if name not in TASKS]:
        parser.error(f"no such task: {', '.join(unknown)}. There are: {', '.join(TASKS)}")
    chosen = {name: TASKS[name] for name in given.tasks}
    if given.time_silent_view:
        chosen["time_silent_view"] = ("Silent", time_silent_view)
    async with connect(given.tapgate) as (tapgate, android):
        results = [
            await passes(User(tapgate, android), name, *each) for name, each in (chosen or TASKS).items()
        ]
    print(f"{results.count(True)} passed, {results.count(False)} failed")
    return all(results)


if __name__ == "__main__":
    sys.exit(0 if asyncio.run(main()) else 1)
