"""What the tasks on the test phone are written in: a model's calls, and checks on the app's own state."""

from android_phone import PATIENCE_SECONDS, Android, Json, Reply, Tapgate, require, until


class User:
    """Does one task, and keeps the replies to explain a failure."""

    def __init__(self, tapgate: Tapgate, android: Android) -> None:
        self.tapgate = tapgate
        self.android = android
        self.replies: list[Reply] = []

    async def attempt(self, tool: str, /, **arguments: object) -> Reply:
        self.replies.append(await self.tapgate.call(tool, **arguments))
        return self.replies[-1]

    async def do(self, tool: str, /, **arguments: object) -> Reply:
        reply = await self.attempt(tool, **arguments)
        require(not reply.is_error, f"{reply.call} was refused")
        return reply

    async def see(self, label: str, **arguments: object) -> None:
        await self.do("wait_for", label=label, timeout_ms=1000 * PATIENCE_SECONDS, **arguments)

    async def tap(self, label: str, **arguments: object) -> Reply:
        """Waits for the label first, since a loaded machine may be slow to show it."""
        await self.see(label)
        return await self.do("tap", label=label, **arguments)

    async def open(self, app: str) -> None:
        # Clears away whatever the task before left open.
        await self.android.ask("open", app="Network")
        await self.do("press_key", key="home")
        await self.tap(app)
        phone = await until(lambda: self.android.ask("state"), lambda phone: phone["app"] == app)
        require(phone["app"] == app, f"the icon of {app} opened {phone['app']}")

    async def state(self) -> Json:
        """The app's state, with the keyboard's."""
        phone = await self.android.ask("state")
        require(phone["app"], "the app is no longer open")
        return {
            **phone["state"],
            "keyboard": phone["keyboard"],
            "keyboard_touches": phone["keyboard_touches"],
        }

    async def expect(self, **wanted: object) -> Json:
        state = await until(self.state, lambda state: all(state[key] == wanted[key] for key in wanted))
        require(all(state[key] == wanted[key] for key in wanted), f"the app should have {wanted}")
        return state

    async def is_refused(self, tool: str, /, **arguments: object) -> Reply:
        """The call fails, and neither touches nor changes anything."""
        before = await self.state()
        reply = await self.attempt(tool, **arguments)
        require(reply.is_error, f"{reply.call} should have been refused")
        require(await self.state() == before, f"{reply.call} was refused, but the app had {before} before it")
        return reply

    async def cannot_reach(self, label: str) -> None:
        """A covered control is not outlined, found or tapped."""
        require(f'"{label}"' not in (await self.do("screen")).text, f'"{label}" is covered, but outlined')
        await self.is_refused("wait_for", label=label, timeout_ms=200)
        await self.is_refused("tap", label=label)

    async def line_of(self, label: str) -> str:
        """The outline's line that holds a label."""
        lines = [line for line in (await self.do("screen")).text.splitlines()[1:] if f'"{label}"' in line]
        require(len(lines) == 1, f'{len(lines)} lines of the outline hold "{label}"')
        return lines[0]

    async def ref_of(self, label: str) -> str:
        return (await self.line_of(label)).split()[0]
