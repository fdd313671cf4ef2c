"""Simulated machine tools, each a mix of the sources in `physics`.

The numbers are typical of small machines of each kind. None was measured on the papers' machines.
"""

from dataclasses import dataclass

import numpy as np

from machsound.datasets.physics import Acoustics, Modes, mix, unit

MAINS_HZ = 60


@dataclass(frozen=True)
class Machine:
    """What sets one machine's sound apart. Levels are in dB, relative to the cutting noise."""

    level: float  # dB below full scale at 1 m and 1,000 rpm
    teeth: int  # Cutting edges that pass in one turn
    strike: float  # Level of their impacts: low where the cut is continuous
    modes: Modes  # Of the frame, the workpiece and the tool
    gears: tuple[int, ...]  # Teeth of each wheel on the spindle, or slots of its motor
    whine: float  # Level of the gears
    regulated: bool = False  # A servo holds its speed; an induction motor sags under load


DRILL = Machine(-31, 2, -10, ((190, 12), (540, 20), (1350, 25), (2900, 30), (5200, 30)), (36,), -8)
CNC_LATHE = Machine(
    -34, 3, -14, ((260, 10), (720, 15), (1650, 20), (3400, 25), (6100, 25)), (48,), -4, True
)
# Its shaft is the band: 230 teeth, and 20 laps a minute make about 55 m/min.
BAND_SAW = Machine(-16, 230, 0, ((330, 15), (880, 30), (2100, 50), (4300, 60), (7400, 50)), (), -6)
MILL = Machine(-28, 3, 0, ((210, 10), (480, 14), (930, 18), (1550, 22), (3800, 25)), (29, 43), -6)
LATHE = Machine(
    -29, 3, -14, ((170, 10), (610, 15), (1400, 20), (3100, 25), (5600, 25)), (32, 57, 74), 0
)


def run(
    machine: Machine, rpm: float, acoustics: Acoustics, *, load: float = 1, wear: float = 0
) -> np.ndarray:
    """The sound that `machine` radiates while it cuts.

    `load` is the chip's thickness relative to an ordinary cut, and `wear` the width of the worn
    land on the tool's flank, in mm.
    """
    rng = acoustics.rng
    sag, drift = (0.001, 0.001) if machine.regulated else (0.01, 0.005)
    turns = acoustics.shaft(rpm * (1 + sag * (1 - load)), drift)
    # The tool's overhang and the workpiece change with every set-up, and the modes with them.
    modes = [(hz * rng.uniform(0.95, 1.05), quality) for hz, quality in machine.modes]

    # Kienzle's law: force grows with chip thickness to the power 0.75. A worn flank ploughs, which
    # adds force in proportion to its width, here 40% a millimetre, and never evenly on all teeth.
    force_db = 20 * np.log10(load**0.75 * (1 + 0.4 * wear))
    strengths = rng.lognormal(0, 0.1 + 0.1 * wear, machine.teeth)
    # A tooth's chip thickens and thins again as it passes; turning has no such pulse.
    pulse = 1 - 10 ** (machine.strike / 20) * 0.8 * np.cos(2 * np.pi * machine.teeth * turns)
    hardness = 1 + 0.15 * acoustics.wander(2.0)
    cutting = mix(
        (machine.strike, acoustics.impacts(turns, strengths)), (0, unit(acoustics.noise() * pulse))
    )
    tooth_pass = {machine.teeth * k: 1 / k for k in range(1, 9)}
    sources = [
        (force_db, acoustics.ring(cutting * hardness, modes)),
        (force_db + machine.strike - 4, acoustics.harmonics(turns, tooth_pass)),
        # The flank's rubbing hiss: its power follows the contact width, 0.1 mm on a new edge.
        (-22 + 10 * np.log10(1 + wear / 0.1), unit(acoustics.noise(2000, 8000) * pulse)),
        (-12, acoustics.harmonics(turns, {k: 1 / k for k in range(1, 7)})),  # Unbalance
        (-8, _motor(acoustics)),
    ]
    sources += [(machine.whine + rng.normal(0, 2), acoustics.gear_mesh(turns, teeth))
                for teeth in machine.gears]  # fmt: skip
    if not machine.gears:  # The saw's whine is its worm gear, on the motor's shaft.
        sources.append((machine.whine, acoustics.gear_mesh(acoustics.shaft(1730, drift), 17)))
    # Sound power grows in step with cutting speed.
    return mix(*sources) * np.float32(10 ** ((machine.level - 3) / 20) * np.sqrt(rpm / 1000))


def _motor(acoustics: Acoustics) -> np.ndarray:
    """Magnetic hum at twice the mains frequency, and a cooling fan."""
    hum = acoustics.harmonics(MAINS_HZ * acoustics.times, {2: 1, 4: 0.4, 6: 0.25, 10: 0.1})
    return unit(mix((0, hum), (0, acoustics.noise(150, 1200))))
