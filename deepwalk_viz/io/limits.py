"""How much input is accepted. The paper's graphs have up to 1.1M nodes and 5.9M edges."""

from deepwalk_viz.errors import InputError

LIMITS = {
    "bytes": 500_000_000,
    "bytes when unpacked": 500_000_000,
    "nodes": 10_000_000,
    "lines": 50_000_000,
    "cells": 150_000_000,
    "files": 10_000,
}


def check_limit(amount: int, unit: str) -> None:
    if amount > LIMITS[unit]:
        raise InputError(f"It is past the limit of {LIMITS[unit]:,} {unit}. Use a part of it.")
