"""Two public sets of real recordings, downloaded on first use."""

import os
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

import pooch
from tqdm import tqdm

from machsound.datasets.dataset import Dataset
from machsound.datasets.folder import read_takes
from machsound.datasets.labels import label_files
from machsound.paths import data_folder


@dataclass(frozen=True)
class PublicSet:
    address: str
    normal: str
    faults: tuple[str, ...]
    credit: str


PUBLIC_SETS = {
    "laser": PublicSet(
        "https://raw.githubusercontent.com/kotobuki/laser-machine-listener/"
        "ef371b8d458883427c745b7e88e42ae29100e9d1/data",
        normal="cutting_in_focus",
        faults=("cutting_not_in_focus",),
        credit="Real recordings of a laser cutter, from kotobuki/laser-machine-listener "
        "(GPL-3.0), prepared by Chisato Takami.",
    ),
    "motors": PublicSet(
        "https://raw.githubusercontent.com/MUTHUSINGAM/HearAI-EVehicle/"
        "09f9d2a494b596e688209a43c3d1054a0b063f07/dataset",
        normal="Healthy",
        faults=("Bearing", "Propeller"),
        credit="Real recordings of brushless motors, by Estacio, Bravo Montenegro and Rengifo "
        "Rodas, Data in Brief 50:109569 (2023), doi:10.17632/j4yr5fmhv4.1 "
        "(CC BY 4.0, as third parties report it).",
    ),
}


def load_public(name: str) -> Dataset:
    """Fetch what is missing of "laser" or "motors", and load it."""
    source = PUBLIC_SETS[name]
    folder = data_folder() / "downloads" / name
    lines = Path(__file__).with_name(f"{name}.sha256").read_text(encoding="utf-8").splitlines()
    checksums = {file: checksum for checksum, file in map(str.split, lines)}
    missing = {
        file: checksum
        for file, checksum in checksums.items()
        if not (folder / file).is_file() or pooch.file_hash(folder / file) != checksum
    }
    if missing:
        _download(name, missing, folder)
    labels = label_files(folder, [folder / file for file in checksums], source.normal)
    return read_takes(folder, labels, credit=source.credit)


def _download(name: str, checksums: dict[str, str], folder: Path) -> None:
    mirror = os.environ.get("MACHSOUND_MIRROR")
    address = f"{mirror.rstrip('/')}/{name}" if mirror else PUBLIC_SETS[name].address
    downloader = pooch.HTTPDownloader(timeout=20) if "://" in address else _copy
    pooch.get_logger().setLevel("WARNING")  # The progress bar says it all.
    for file, checksum in tqdm(checksums.items(), f"Fetching {name}", unit="file", file=sys.stdout):
        target = folder / file
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            pooch.retrieve(
                f"{address}/{file}", checksum, target.name, target.parent, downloader=downloader
            )
        except OSError as error:
            cause = "is there a network?" if "://" in address else str(error.strerror)
            raise ConnectionError(
                f"Cannot fetch {name}/{file} from {address} ({cause}). To go on, use "
                'DATA = "workshop", which needs no network, or set MACHSOUND_MIRROR to a folder '
                f"or an address that holds {name}/."
            ) from error
        except ValueError as error:
            raise ValueError(
                f"{address}/{file} has the wrong checksum, so it was not kept. "
                "Try again, or set MACHSOUND_MIRROR to a good copy."
            ) from error


def _copy(source: str, target: str, _: object) -> None:
    """A pooch downloader for a mirror that is a folder."""
    shutil.copyfile(Path(source).expanduser(), target)
