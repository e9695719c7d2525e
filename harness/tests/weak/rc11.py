"""Every outcome that RC11 allows a litmus test, by its axioms and brute force.

The axioms are those of "Repairing sequential consistency in C/C++11" (Lahav, Vafeiadis, Kang, Hur
and Dreyer, 2017), with that paper's names for the relations. litmus.c has the notation for a test.
A read-modify-write is one event, which reads the write just before it in modification order.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import permutations, product

RELAXED, ACQUIRE, RELEASE, ACQ_REL, SEQ_CST = 0, 2, 3, 4, 5
LOCATIONS = "xyz"

Relation = set[tuple[int, int]]


@dataclass(frozen=True)
class Event:
    number: int  # From 1; it is also the value that the event writes. 0 stands for the first value.
    thread: int
    kind: str
    location: str | None
    order: int


def compose(*relations: Relation) -> Relation:
    first, *rest = relations
    for second in rest:
        first = {(a, d) for a, b in first for c, d in second if b == c}
    return first


def closure(relation: Relation) -> Relation:
    while not (longer := compose(relation, relation)) <= relation:
        relation = relation | longer
    return relation


def is_acyclic(relation: Relation) -> bool:
    return all(a != b for a, b in closure(relation))


def identity(events: Iterable[Event]) -> Relation:
    return {(event.number, event.number) for event in events}


def pairs(chain: list[int]) -> Relation:
    return {(a, b) for i, a in enumerate(chain) for b in chain[i + 1 :]}


def is_consistent(
    events: list[Event], source: dict[int, int], orders: dict[str, list[int]], sequences: bool
) -> bool:
    location = {event.number: event.location for event in events}

    def on_one_location(relation: Relation) -> Relation:
        return {(a, b) for a, b in relation if location[a] and location[a] == location[b]}

    same = identity(events)
    sb = {(a.number, b.number) for a in events for b in events if a.thread == b.thread}
    sb = {(a, b) for a, b in sb if a < b}
    rf = {(write, read) for read, write in source.items() if write}
    mo = set().union(*(pairs(chain) for chain in orders.values()))
    rb = {
        (read, later)
        for read, write in source.items()
        for later in orders[str(location[read])]
        if later != read and (not write or (write, later) in mo)
    }
    if not is_acyclic(sb | rf):
        return False

    fences = identity(event for event in events if event.kind == "F")
    writes = identity(event for event in events if event.kind in "WU")
    updates = identity(event for event in events if event.kind == "U")
    releases = identity(event for event in events if event.order >= RELEASE)
    acquires = identity(event for event in events if event.order in (ACQUIRE, ACQ_REL, SEQ_CST))
    later_stores = on_one_location(sb) if sequences else set()
    rs = compose(writes, same | later_stores, writes, same | closure(compose(rf, updates)))
    sw = compose(releases, same | compose(fences, sb), rs, rf, same | compose(sb, fences), acquires)
    hb = closure(sb | sw)
    eco = closure(rf | mo | rb)
    if any(a == b for a, b in compose(hb, same | eco) | eco):
        return False

    sc = identity(event for event in events if event.order == SEQ_CST)
    sc_fences = sc & fences
    apart = sb - on_one_location(sb)
    scb = sb | compose(apart, hb, apart) | on_one_location(hb) | mo | rb
    base = compose(sc | compose(sc_fences, hb), scb, sc | compose(hb, sc_fences))
    return is_acyclic(base | compose(sc_fences, hb | compose(hb, eco, hb), sc_fences))


def resolutions(threads: list[str]) -> Iterator[tuple[list[Event], dict[int, bool]]]:
    """The events for each way in which the compare-and-swaps can go, and which of those succeed."""
    spelled = [
        (t, text[i : i + 3]) for t, text in enumerate(threads) for i in range(0, len(text), 3)
    ]
    swaps = [number for number, (_, word) in enumerate(spelled, 1) if word[0] == "C"]
    for fates in product([True, False], repeat=len(swaps)):
        succeeds = dict(zip(swaps, fates, strict=True))
        events = []
        for number, (thread, word) in enumerate(spelled, 1):
            kind, order = word[0], int(word[2])
            if kind == "C":
                kind, order = ("U", order) if succeeds[number] else ("R", RELAXED)
            events.append(Event(number, thread, kind, None if kind == "F" else word[1], order))
        yield events, succeeds


def outcomes(threads: list[str], sequences: bool = True) -> set[str]:
    """Without `sequences`, a thread's later stores don't continue its release, as in C++20."""
    found = set()
    for events, succeeds in resolutions(threads):
        writes = {
            at: [e.number for e in events if e.location == at and e.kind in "WU"]
            for at in LOCATIONS
        }
        loads = [event for event in events if event.kind == "R"]
        updates = {event.number for event in events if event.kind == "U"}
        for chains in product(*(permutations(writes[at]) for at in LOCATIONS)):
            orders = {at: list(chain) for at, chain in zip(LOCATIONS, chains, strict=True)}
            before = {b: a for chain in chains for a, b in zip((0, *chain), chain, strict=False)}
            for chosen in product(*([0, *writes[str(load.location)]] for load in loads)):
                source = {load.number: write for load, write in zip(loads, chosen, strict=True)}
                source |= {update: before[update] for update in updates}
                values = [source.get(event.number, 0) for event in events]
                values += [chain[-1] if chain else 0 for chain in chains]
                outcome = "".join(chr(ord("a") + value) for value in values)
                fits = all((source[swap] == 0) == fate for swap, fate in succeeds.items())
                if (
                    fits
                    and outcome not in found
                    and is_consistent(events, source, orders, sequences)
                ):
                    found.add(outcome)
    return found
