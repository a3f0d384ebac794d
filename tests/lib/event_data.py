# SPDX-License-Identifier: GPL-2.0
"""Reads the kernel's pmu-events files, with no code from the product."""
import glob
import json

from harness import read


def read_entries(folder):
    """The events and metrics in a model's folder."""
    return [
        entry
        for path in sorted(glob.glob(f'{folder}/*.json'))
        for entry in json.loads(read(path))
        if isinstance(entry, dict)
    ]
