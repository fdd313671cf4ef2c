"""Figures that the two papers report on their own recordings. We measured none of these."""

import pandas as pd

from machsound.datasets.workshop import CLASSES

# Paper 1, section 3.1.
CLASSIFIERS = pd.DataFrame(
    {"paper's parameters": [27_609, 52_609, 11_273], "paper's accuracy, %": [87.6, 88.4, 99.5]},
    index=["NN", "RNN", "1D CNN"],
)

# Paper 1, Table 3, with each machine under the name of its stand-in in the workshop.
AUTOENCODER = pd.DataFrame(
    [
        (0.03324, 0.02738, 0),
        (0.05668, 0.02830, 0),
        (0.00431, 0.00250, 1),
        (0.00562, 0.00374, 1),
        (0.00730, 0.00482, 1),
        (0.01077, 0.00792, 1),
        (0.00121, 0.00099, 0),
        (0.02555, 0.02159, 0),
        (0.01447, 0.01068, 0),
    ],
    index=list(CLASSES),
    columns=["paper's max", "paper's mean", "paper's mistakes"],
)

# Paper 1, Table 5, at a threshold of 1.
FCDD = pd.Series({"quiet": 300, "false_alarms": 0, "misses": 0, "caught": 2400})

# Paper 2, sections 4 and 5.
GAN = pd.DataFrame(
    {"paper's accuracy, %": [66.07, 90.56], "paper's missed, %": [16.65, 4.52]},
    index=["before the search", "after the search"],
)
