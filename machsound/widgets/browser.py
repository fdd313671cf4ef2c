"""The kernel's end of a widget that talks to its own JavaScript."""

from pathlib import Path
from typing import Any

import anywidget

STATIC = Path(__file__).with_name("static")


def script(name: str) -> str:
    """A widget's module: the shared microphone code, and then its own."""
    return "\n".join((STATIC / file).read_text("utf-8") for file in ("microphone.js", name))


class Answering(anywidget.AnyWidget):
    """Answers each request `{"do": "x", ...}` from the browser with `do_x(...)`.

    Jupyter hides what a message handler raises, so errors go back for the widget to show.
    """

    _css = (STATIC / "microphone.css").read_text("utf-8")

    def __init__(self, **traits: Any) -> None:
        super().__init__(**traits)
        self.on_msg(self._answer)

    def _answer(self, _widget: object, request: dict[str, Any], buffers: list[bytes]) -> None:
        arguments = {name: value for name, value in request.items() if name not in ("id", "do")}
        try:
            answer = getattr(self, f"do_{request['do']}")(*buffers, **arguments) or {}
        except (Exception, KeyboardInterrupt) as error:
            answer = {"error": str(error) or type(error).__name__}
        self.send({"id": request["id"], **answer})
