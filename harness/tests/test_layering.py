"""The includes follow the layers in docs/architecture.md, and no folders include each other."""

import re
from graphlib import TopologicalSorter
from pathlib import Path

HARNESS = Path(__file__).resolve().parents[1]
# Each layer may use `common`, itself, and those after it.
LAYERS = {
    "subject": ["abi", "play", "search", "model", "sched", "detect", "run", "base"],
    "host": [
        *("cli", "bisect", "suite", "check", "shrink", "watch", "cc"),
        *("gdb", "values", "reverse", "target", "engine"),
        *("known", "timeline", "report", "golden", "picture", "supervise", "frameworks", "files"),
        *("store", "names", "binary", "model", "base"),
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


def names_for_the_model_alone():
    """Each function of the scheduler and the detectors, and what else tells them of a change."""
    declared = r"^(?!typedef)(?:\w[\w *()]*[ *])?(rtk_\w+)\("
    return {"rtk_depend", "rtk_note_write", "rtk_effects", "keeps_turn"} | {
        name
        for layer in ("sched", "detect")
        for path in (HARNESS / "subject" / layer).rglob("*.h")
        for name in re.findall(declared, path.read_text(), re.MULTILINE)
    }


def names_used(names, code):
    code = re.sub(r"//.*", "", code)
    return {name for name in names if re.search(rf"\b{re.escape(name)}\b", code)}


def files_that_use(names, layer):
    paths = list((HARNESS / "subject" / layer).rglob("*.[ch]"))
    assert paths
    used = {str(path.relative_to(HARNESS)): names_used(names, path.read_text()) for path in paths}
    return {path: found for path, found in used.items() if found}


def test_the_rule_sees_a_step_an_ordering_a_change_a_wait_and_a_wake():
    code = """
        rtk_step(self, point);
        rtk_order_release(self, key);
        rtk_effects.changes++;
        if (rtk_block_on(self, wait)) rtk_wake_all(key); // But no rtk_yield.
        rtk_mutex_unlock(self, mutex, pc);
    """
    expected = {"rtk_step", "rtk_order_release", "rtk_effects", "rtk_block_on", "rtk_wake_all"}
    assert names_used(names_for_the_model_alone(), code) == expected


def test_no_shim_includes_the_scheduler_or_a_detector():
    assert not {
        (folder, header)
        for folder, header in includes()
        if folder.startswith("subject/abi")
        and header.startswith(("subject/sched/", "subject/detect/"))
    }


def test_a_shim_reaches_the_scheduler_and_the_detectors_only_through_the_model():
    # The model's inlined headers bring in those declarations, so the includes don't show this.
    assert files_that_use(names_for_the_model_alone(), "abi") == {}


def test_a_play_steps_orders_waits_and_wakes_only_through_the_model():
    # A play decides when its run ends, and keeps virtual time up with real time.
    its_own = {"rtk_scheduler_end", "rtk_scheduler_renew_limit", "rtk_advance_time"}
    assert files_that_use(names_for_the_model_alone() - its_own, "play") == {}


def test_each_part_of_a_thread_is_used_only_by_its_owner_and_those_that_it_serves():
    def users(part):
        return {
            path.relative_to(HARNESS / "subject").parts[0]
            for path in (HARNESS / "subject").rglob("*.[ch]")
            if re.search(rf"->{part}\.\w", path.read_text())
        }

    assert users("search") == {"search"}
    assert users("backend") == {"sched", "model"}
    assert users("model") == {"model", "abi", "sched"}
    assert users("detect") == {"detect", "search", "run"}
    assert users("sched") == {"sched", "search", "model", "play"}
