"""The includes follow the layers in docs/developing.md, and no folders include each other."""

import re
from graphlib import TopologicalSorter
from pathlib import Path

HARNESS = Path(__file__).resolve().parents[1]
# Each layer may use `common`, itself, and those after it.
LAYERS = {
    "subject": ["abi", "play", "search", "model", "sched", "detect", "run", "base"],
    "host": [
        *("cli", "bisect", "check", "cc", "target", "engine", "timeline", "report", "golden"),
        *("supervise", "files", "store", "binary", "model", "base"),
    ],
    "player": [],
    "common": [],
}


def includes():
    """Each pair of a folder and a header of another folder that a file in it includes."""
    return {
        (str(path.parent.relative_to(HARNESS)), header)
        for part in LAYERS
        for path in (HARNESS / part).rglob("*.[ch]")
        for header in re.findall(r'^#include "(.*/.*)"', path.read_text(), re.MULTILINE)
        if HARNESS / Path(header).parent != path.parent
    }


def may_include(folder, header):
    part, layer, *_ = [*folder.split("/"), ""]
    its_part, its_layer, *_ = header.split("/")
    if its_part != part:
        return its_part == "common"
    order = LAYERS[part]
    return not order or order.index(layer) <= order.index(its_layer)


def test_the_rule_refuses_an_include_upwards_or_across():
    assert may_include("subject/sched", "subject/run/run.h")
    assert not may_include("subject/run", "subject/sched/queues.h")
    assert not may_include("host/cli", "subject/run/run.h")
    assert not may_include("common/base", "host/model/run.h")


def test_no_include_goes_against_the_layers():
    assert {pair for pair in includes() if not may_include(*pair)} == set()


def test_no_folders_include_each_other_in_a_circle():
    folders = TopologicalSorter()
    for folder, header in includes():
        folders.add(folder, str(Path(header).parent))
    assert len(list(folders.static_order())) > len(LAYERS["host"])  # A circle raises an error.
