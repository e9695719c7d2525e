// step_back.c: single steps are slow, so they must start close to the goal. The rows of a line
// table are places for breakpoints, and from the last row that the thread passed it is only a few
// instructions. If those enter another of the program's functions, its rows join the search.
#include "host/reverse/step_back.h"

#include "host/reverse/search.h"

// Within one row no instruction comes twice, so this much tells an instant from its neighbours.
typedef struct goal {
    rtk_instant instant;
    uint64_t tick, switches;
    rtk_cpu cpu;
} goal;

typedef struct walk {
    rtk_cursor *cursor;
    rtk_step_back *step;
    goal goal;
    uint64_t thread_pointer;
    RTK_ARRAY(const rtk_function *) functions;
    rtk_traps rows;
    rtk_instant before; // The last instruction that the walk has begun.
} walk;

// False if it is no function of the program's, or has been added already.
static bool add_function_at(walk *it, uint64_t address) {
    const rtk_function *function = rtk_function_at(it->cursor->history->code, address);
    for (size_t i = 0; function && i < it->functions.count; i++)
        if (it->functions.items[i] == function) return false;
    if (!function) return false;
    RTK_PUSH(&it->functions, function);
    for (size_t i = 0; i < function->rows.count; i++)
        RTK_PUSH(&it->rows, (rtk_trap){RTK_TRAP_CODE, function->rows.items[i], 0});
    return true;
}

static bool is_at_goal(const walk *it) {
    const rtk_cpu *cpu = &it->cursor->copy.cpu, *wanted = &it->goal.cpu;
    uint64_t tick = it->cursor->ticker.ticks;
    return tick > it->goal.tick ||
           (tick == it->goal.tick && cpu->pc == wanted->pc && cpu->sp == wanted->sp);
}

static void note_hits(walk *it) {
    for (size_t i = 0; i < it->cursor->hits.count; i++) {
        const rtk_trap *trap = &it->cursor->hits.items[i].at.trap;
        if (!rtk_traps_find(it->step->traps, trap)) continue;
        it->step->passes_watchpoint |= trap->kind != RTK_TRAP_CODE;
        it->step->passes_breakpoint |= trap->kind == RTK_TRAP_CODE && !is_at_goal(it);
    }
}

// Sets two breakpoints, and those of the step's traps that have yet to tell anything.
static void set_traps(walk *it, uint64_t first, uint64_t second) {
    rtk_traps traps = {0};
    if (first) RTK_PUSH(&traps, (rtk_trap){RTK_TRAP_CODE, first, 0});
    if (second) RTK_PUSH(&traps, (rtk_trap){RTK_TRAP_CODE, second, 0});
    for (size_t i = 0; i < it->step->traps->count; i++) {
        rtk_trap trap = it->step->traps->items[i];
        if (!(trap.kind == RTK_TRAP_CODE ? it->step->passes_breakpoint
                                         : it->step->passes_watchpoint))
            RTK_PUSH(&traps, trap);
    }
    rtk_cursor_set_traps(it->cursor, &traps);
    free(traps.items);
}

// Runs until the thread is back from the call that it has just entered, or to the goal.
static rtk_halt pass_call(walk *it, bool will_return) {
    rtk_cursor *cursor = it->cursor;
    rtk_cpu entry = cursor->copy.cpu;
    uint64_t back = will_return ? rtk_tracee_return_address(&cursor->copy.tracee, &entry) : 0;
    for (;;) {
        // The goal may be in code that runs all the time, so its breakpoint waits for its tick.
        bool is_near = cursor->ticker.ticks == it->goal.tick;
        set_traps(it, back, is_near ? it->goal.cpu.pc : 0);
        rtk_halt how = rtk_cursor_run(cursor, it->goal.tick + is_near);
        if (how > RTK_HALT_PAUSED) return how;
        note_hits(it);
        const rtk_cpu *cpu = &cursor->copy.cpu;
        bool is_back =
            cpu->pc == back && cpu->sp >= entry.sp && cpu->thread_pointer == it->thread_pointer;
        if (is_back || is_at_goal(it)) return RTK_HALT_MOVED;
    }
}

// Gives RTK_HALT_MOVED at the goal, and RTK_HALT_PAUSED once it has added a function.
static rtk_halt walk_on(walk *it) {
    rtk_cursor *cursor = it->cursor;
    if (!rtk_cursor_arrive(cursor)) return RTK_HALT_LOST;
    do {
        it->before = cursor->here;
        it->step->passes_switch = cursor->ticker.switches != it->goal.switches;
        it->step->passes_breakpoint = it->step->passes_watchpoint = false;
        set_traps(it, 0, 0);
        rtk_cpu before = cursor->copy.cpu;
        rtk_halt how = rtk_cursor_step(cursor);
        note_hits(it);
        if (how != RTK_HALT_MOVED || is_at_goal(it)) return how;
        uint64_t pc = cursor->copy.cpu.pc;
        if (add_function_at(it, pc)) return RTK_HALT_PAUSED;
        if (!rtk_function_at(cursor->history->code, pc))
            how = pass_call(it, !rtk_cpu_has_returned(&before, &cursor->copy.cpu));
        if (how != RTK_HALT_MOVED) return how;
    } while (!is_at_goal(it));
    return RTK_HALT_MOVED;
}

// The functions in which the last instruction may lie.
static void add_first_functions(walk *it, const rtk_known_thread *thread) {
    rtk_copy *copy = &it->cursor->copy;
    const rtk_function *own =
        thread->is_running ? rtk_function_at(it->cursor->history->code, copy->cpu.pc) : NULL;
    bool is_entering = own && copy->cpu.pc == own->start;
    if (own && !is_entering) add_function_at(it, copy->cpu.pc);
    if (is_entering) add_function_at(it, rtk_tracee_return_address(&copy->tracee, &copy->cpu) - 1);
    // Before a thread's first call, that function would be of the last thread on its stack. But the
    // main thread has one outermost call after another: constructors, `main` and destructors.
    if (!it->functions.count && (thread->view.depth || !own || thread->view.id == 0))
        add_function_at(it, thread->view.function);
}

rtk_halt rtk_go_to_last_instruction(rtk_cursor *cursor, rtk_step_back *step) {
    if (!rtk_cursor_arrive(cursor)) return RTK_HALT_LOST;
    walk it = {
        .cursor = cursor,
        .step = step,
        .goal = {cursor->here, cursor->ticker.ticks, cursor->ticker.switches, cursor->copy.cpu},
        .thread_pointer = step->thread->view.thread_pointer};
    add_first_functions(&it, step->thread);
    rtk_halt how;
    do {
        rtk_hit row;
        how = rtk_find_last_hit(cursor, it.goal.instant, &it.rows, it.thread_pointer, &row);
        if (how != RTK_HALT_MOVED) break;
        rtk_cursor_go(cursor, row.at);
        how = walk_on(&it);
    } while (how == RTK_HALT_PAUSED);
    rtk_cursor_go(cursor, how == RTK_HALT_MOVED ? it.before : it.goal.instant);
    free((void *)it.functions.items);
    free(it.rows.items);
    return how;
}

bool rtk_go_just_before(rtk_cursor *cursor, const rtk_hit *hit) {
    rtk_trap trap = hit->at.trap;
    rtk_instant start = *hit->at.from;
    if (hit->at.count > 1) start = (rtk_instant){start.tick, hit->at.from, trap, hit->at.count - 1};
    rtk_cursor_go(cursor, start);
    if (!rtk_cursor_set_traps(cursor, &(rtk_traps){&trap, 1, 0})) return false;
    rtk_instant before;
    do {
        before = cursor->here;
        if (rtk_cursor_step(cursor) != RTK_HALT_MOVED) return false;
    } while (!cursor->hits.count);
    rtk_cursor_go(cursor, before);
    return true;
}
