# Notes the state at each call of `dig`, and some instructions on, going straight from the start.
# Then wanders back and forth among those instants, and compares.
python
import random

def run(command):
    gdb.execute(command, to_string=True)

def state():
    memory = gdb.selected_inferior().read_memory
    world = gdb.parse_and_eval("world")
    registers = gdb.execute("info registers", to_string=True)
    registers += gdb.execute("info registers vector", to_string=True)
    return (registers, bytes(memory(world.address, world.type.sizeof)),
            bytes(memory(world["tiles"], 4096 * 4)), bytes(memory(gdb.parse_and_eval("$sp"), 512)))

STOPS, STEPS = 80, 14
draw = random.Random(7)
stepped = set(draw.sample(range(STOPS), 4))
gdb.execute("break *dig")
run("run")
straight = []
for stop in range(STOPS):
    straight.append([state()])
    for _ in range(STEPS if stop in stepped else 0):
        run("stepi")
        straight[-1].append(state())
    run("continue")

at, same = STOPS, 0
for goal in [*draw.sample(sorted(stepped), 4), *draw.sample(range(STOPS), 4)]:
    run("goto-frame %d" % min(40, goal // 2 + 2))
    at = min(40, goal // 2 + 2) * 2 - 2.5
    overshoot = max(goal - 1, 0)
    while at != overshoot:
        backwards = at > overshoot
        run("reverse-continue" if backwards else "continue")
        at = int(at - 0.25) if backwards else int(at + 1)
        assert state() == straight[at][0], ("differs", at, state()[0], straight[at][0][0])
    if at != goal:
        run("continue")
    steps = range(1, len(straight[goal]))
    for command, step in [*(("stepi", n) for n in steps), *(("reverse-stepi", n - 1) for n in reversed(steps))]:
        run(command)
        assert state() == straight[goal][step], ("differs", goal, command, step)
        same += 1
    assert state() == straight[goal][0]
print("states that were the same:", same, "of", len({it[0] for it in straight}))
end
