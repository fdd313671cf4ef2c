"""Moves a widget's controls, for the widget tests and inside each lesson's kernel."""

import base64

import ipywidgets


def ends(control):
    if isinstance(control, ipywidgets.SelectionSlider):
        return control.options[0], control.options[-1]
    low, high = control.min, control.max
    if isinstance(control, ipywidgets.IntRangeSlider):
        return (low, low), (high, high), (low, high)
    if isinstance(control, ipywidgets.FloatLogSlider):
        return control.base**low, control.base**high
    return low, high


def assert_every_control_moves_the_picture(widget):
    assert widget.controls
    for control in widget.controls:
        pictures = set()
        for value in ends(control):
            control.value = value
            pictures.add(bytes(widget.picture.value))
        assert len(pictures) == len(ends(control)), control.description
    still = base64.b64decode(widget._repr_mimebundle_()["image/png"])
    assert still.startswith(b"\x89PNG")
