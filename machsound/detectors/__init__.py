"""Detectors that learn from normal sound alone. They share the interface in `base`."""
