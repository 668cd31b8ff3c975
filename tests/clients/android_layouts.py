"""Taps every target of seeded layouts by its label, and lets Android judge.

tests/android-phone -- python android_layouts.py TAPGATE --layouts COUNT [--first-seed SEED]
tests/android-phone -- python android_layouts.py TAPGATE --show SEED
"""

import argparse
import asyncio
import sys
import time
from collections import Counter
from dataclasses import dataclass
from enum import Enum

from android_phone import Android, Json, Reply, Tapgate, connect, require, until

LEAST_PERCENT_TAPPED = 98


class Outcome(Enum):
    TAPPED = "reachable, and tapped"
    MISSED = "reachable, but refused"
    REFUSED = "not reachable, and refused"
    TAPPED_ANYWAY = "not reachable by this measure, yet rightly tapped"
    WRONG = "reported as done, but not exactly the named view fired"
    STRAY = "refused, but the screen was touched"


FAULTS = (Outcome.WRONG, Outcome.STRAY)


@dataclass(frozen=True)
class Tap:
    label: str
    reply: Reply
    touched: list[str]
    clicked: list[str]

    def outcome(self, reachable: list[str]) -> Outcome:
        if self.reply.is_error:
            if self.touched or self.clicked:
                return Outcome.STRAY
            return Outcome.MISSED if self.label in reachable else Outcome.REFUSED
        if self.clicked != [self.label] or len(self.touched) != 1:
            return Outcome.WRONG
        return Outcome.TAPPED if self.label in reachable else Outcome.TAPPED_ANYWAY


class Layouts:
    """The app of that name, and tapgate in front of it."""

    def __init__(self, tapgate: Tapgate, android: Android) -> None:
        self.tapgate = tapgate
        self.android = android

    async def open(self) -> None:
        await self.android.ask("open", app="Layouts")
        reply = await self.tapgate.call("wait_for", label="No layout yet", timeout_ms=60_000)
        require(not reply.is_error, str(reply))

    async def command(self, action: str, **fields: object) -> Json:
        return await self.android.ask("command", do=action, **fields)

    async def tap(self, label: str) -> Tap:
        reply = await self.tapgate.call("tap", label=label, observe="none")
        # A touch that arrives after a refusal was judged shows in the next tap's record.
        record = await until(
            lambda: self.command("collect"),
            lambda record: not record["busy"] and (reply.is_error or bool(record["touched"])),
        )
        return Tap(label, reply, record["touched"], record["clicked"])


async def judge(layouts: Layouts, seeds: range) -> bool:
    began = time.monotonic()
    counts: Counter[Outcome] = Counter()
    reachable = 0
    for seed in seeds:
        built = await layouts.command("build", seed=seed)
        taps = [await layouts.tap(label) for label in built["targets"]]
        probed = await layouts.command("probe")
        reachable += len(probed["reachable"])
        for tap in taps:
            outcome = tap.outcome(probed["reachable"])
            counts[outcome] += 1
            if outcome in (*FAULTS, Outcome.MISSED):
                print(f'seed {seed}, "{tap.label}": {outcome.value}')
                print(f"  tapgate: {tap.reply.text.splitlines()[0]}")
                print(f"  Android: touched at {tap.touched}, clicked {tap.clicked}", flush=True)
    late = await layouts.command("collect")
    if late["touched"] or late["busy"]:
        print(f"After the last tap, Android had another touch: {late}")
        counts[Outcome.STRAY] += 1

    print(f"Seeds {seeds[0]} to {seeds[-1]}: {counts.total()} targets, in {time.monotonic() - began:.0f} s.")
    print(
        "A target is reachable if it is enabled and visible, and Android gives it the touches in some square "
        f"of {probed['square_dp']} dp (for a row that is named by a caption, a square on that caption)."
    )
    for outcome in Outcome:
        print(f"{counts[outcome]:7} {outcome.value}")
    faults = sum(counts[outcome] for outcome in FAULTS)
    tapped = counts[Outcome.TAPPED]
    passed = faults == 0 and reachable > 0 and 100 * tapped >= LEAST_PERCENT_TAPPED * reachable
    print(
        f"{'Passed' if passed else 'Failed'}: {faults} wrong touches (none allowed); {tapped} of {reachable} "
        f"reachable targets tapped, {tapped / max(reachable, 1):.2%} ({LEAST_PERCENT_TAPPED}% needed)."
    )
    return passed


async def show(layouts: Layouts, seed: int) -> None:
    await layouts.command("build", seed=seed)
    outline = await layouts.tapgate.call("screen", bounds=True)
    print(
        "Android's views, in device pixels and unclipped:", (await layouts.command("list"))["views"], sep="\n"
    )
    print("Reachable:", ", ".join((await layouts.command("probe"))["reachable"]))
    print("\ntapgate's outline, in the pixels of its screenshot:", outline.text, sep="\n")


async def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tapgate", help="the binary")
    mode = parser.add_mutually_exclusive_group(required=True)
    mode.add_argument("--layouts", type=int, metavar="COUNT", help="judge this many layouts")
    mode.add_argument("--show", type=int, nargs="+", metavar="SEED", help="print the views and the outline")
    parser.add_argument("--first-seed", type=int, default=0, metavar="SEED")
    given = parser.parse_args()
    if given.layouts is not None and given.layouts < 1:
        parser.error("COUNT must be at least 1")
    async with connect(given.tapgate) as (tapgate, android):
        layouts = Layouts(tapgate, android)
        await layouts.open()
        if given.layouts:
            return await judge(layouts, range(given.first_seed, given.first_seed + given.layouts))
        for seed in given.show:
            await show(layouts, seed)
        return True


if __name__ == "__main__":
    sys.exit(0 if asyncio.run(main()) else 1)
