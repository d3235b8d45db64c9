"""Tools that a test may do without, unless the environment variable NXC_REQUIRE names them."""

import os
from importlib import import_module

import pytest


def is_required(name):
    return name in os.environ.get("NXC_REQUIRE", "").split(",")


def needs(library):
    """Return the library, or skip the test."""
    return import_module(library) if is_required(library) else pytest.importorskip(library)
