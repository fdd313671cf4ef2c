"""The `machsound` command, for instructors."""

import argparse
import os
import sys
from pathlib import Path

from machsound.paths import course_folder, data_folder, lessons, locate

DEMOS = ("block-length", "threshold", "heatmap", "search", "monitor")


def prepare(data: list[str], demos_only: bool) -> int:
    from machsound import course, demos

    demos.prepare(data)
    for lesson in [] if demos_only else lessons():
        print(f"Running {lesson.name}, to keep what it trains.", flush=True)
        course.run(lesson)
    print(f"Ready. Everything is in {data_folder()}.")
    return 0


def demo(name: str, detector: Path | None, no_browser: bool, port: int) -> int:
    from voila.app import Voila

    notebook = course_folder() / "notebooks" / "demos" / f"{name.replace('-', '_')}.ipynb"
    # Absolute, because the kernel starts in the notebook's folder.
    os.environ["MACHSOUND_DATA"] = str(data_folder().resolve())
    if detector:
        from machsound import load_detector

        load_detector(detector)  # Voilà would hide the reason for a failure.
        os.environ["MACHSOUND_DETECTOR"] = str(locate(detector).resolve())
    options = ["--token", "--Voila.ip=127.0.0.1", f"--port={port}", *["--no-browser"] * no_browser]
    Voila.launch_instance([str(notebook), *options])
    return 0


def site(folder: Path) -> int:
    from machsound.site import export

    print(f"Open {export(folder)}")
    return 0


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser("machsound", description=__doc__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    command = commands.add_parser("prepare", help="train and download everything beforehand")
    command.add_argument(
        "--data",
        action="append",
        default=[],
        metavar="FOLDER",
        help="your own recordings, for the threshold demo",
    )
    command.add_argument("--demos-only", action="store_true", help="leave out the lessons")
    command.set_defaults(run=prepare)

    command = commands.add_parser("demo", help="show a demo, with no code")
    command.add_argument("name", choices=DEMOS)
    command.add_argument("--detector", type=Path, help="a saved detector, for the monitor")
    command.add_argument("--no-browser", action="store_true", help="only print the address")
    command.add_argument("--port", type=int, default=8866)
    command.set_defaults(run=demo)

    command = commands.add_parser("site", help="export the course as a static site")
    command.add_argument("folder", type=Path)
    command.set_defaults(run=site)

    options = vars(parser.parse_args(arguments))
    try:
        return options.pop("run")(**options)
    except (OSError, ValueError, ImportError) as error:
        parser.exit(1, f"{error}\n")


if __name__ == "__main__":
    sys.exit(main())
