// server.c: a function for each packet that gdb may send. It gets the text after the packet's name.
#include "host/gdb/server.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "host/gdb/target.h"

static void reply(rtk_gdb_target *target, const char *text) {
    rtk_text_puts(&target->reply, text);
}

static void reply_ok(rtk_gdb_target *target, bool ok) {
    reply(target, ok ? "OK" : "E01");
}

static rtk_tracee *tracee_of(rtk_gdb_target *target) {
    return &target->cursor.copy.tracee;
}

static void tell_features(rtk_gdb_target *target, const char *rest) {
    (void)rest;
    rtk_text_printf(&target->reply,
                    "PacketSize=%x;QStartNoAckMode+;ReverseContinue+;ReverseStep+;swbreak+;"
                    "vContSupported+;qXfer:auxv:read+;qXfer:exec-file:read+",
                    RTK_LARGEST_PACKET);
}

static void stop_acknowledging(rtk_gdb_target *target, const char *rest) {
    (void)rest;
    target->link.is_unacknowledged = true;
    reply(target, "OK");
}

// Threads

static void tell_stop(rtk_gdb_target *target, const char *rest) {
    (void)rest;
    rtk_gdb_undo_changes(target);
    rtk_gdb_stop(target, (rtk_arrival){0});
}

static void list_threads(rtk_gdb_target *target, const char *rest) {
    (void)rest;
    for (size_t i = 0; i < target->threads.count; i++)
        rtk_text_printf(&target->reply, "%c%" PRIx64, i ? ',' : 'm',
                        target->threads.items[i].view.id + 1);
    if (!target->threads.count) reply(target, "l");
}

static const rtk_known_thread *thread_numbered(const rtk_gdb_target *target, uint64_t number) {
    if (!target->threads.count) return NULL;
    const rtk_known_thread *it = &target->threads.items[rtk_gdb_thread_index(target, number)];
    return it->view.id + 1 == number ? it : NULL;
}

static void tell_if_alive(rtk_gdb_target *target, const char *rest) {
    reply_ok(target, thread_numbered(target, rtk_take_hex(&rest)));
}

static void tell_name(rtk_gdb_target *target, const char *rest) {
    const rtk_known_thread *thread = thread_numbered(target, rtk_take_hex(&rest));
    if (thread) rtk_put_hex(&target->reply, thread->name, strlen(thread->name));
}

static void tell_seen_thread(rtk_gdb_target *target, const char *rest) {
    (void)rest;
    rtk_text_printf(&target->reply, "QC%" PRIx64, target->seen_thread);
}

static void choose_thread(rtk_gdb_target *target, const char *rest) {
    uint64_t *chosen = *rest++ == 'c' ? &target->locked_thread : &target->seen_thread;
    *chosen = *rest == '-' ? 0 : rtk_take_hex(&rest);
    reply(target, "OK");
}

static void find_thread_local(rtk_gdb_target *target, const char *rest) {
    const rtk_known_thread *thread = thread_numbered(target, rtk_take_hex(&rest));
    uint64_t offset = rtk_take_hex(&rest), module = rtk_take_hex(&rest), block = 0;
    rtk_tracee scratch;
    if (thread && rtk_tracee_fork(tracee_of(target), &scratch)) {
        rtk_cpu cpu = target->cursor.copy.cpu;
        cpu.thread_pointer = thread->view.thread_pointer;
        if (rtk_cpu_set(scratch.process, &cpu))
            block = rtk_tracee_ask(&scratch, scratch.landmarks->find_tls, module);
        rtk_tracee_kill(&scratch);
    }
    if (!block) return reply_ok(target, false);
    rtk_text_printf(&target->reply, "%" PRIx64, block + offset);
}

// Registers and memory

static rtk_gdb_registers *seen_registers(rtk_gdb_target *target) {
    if (!target->registers.count) return NULL;
    return &target->registers.items[rtk_gdb_thread_index(target, target->seen_thread)];
}

static void read_registers(rtk_gdb_target *target, const char *rest) {
    (void)rest;
    const rtk_gdb_registers *it = seen_registers(target);
    if (!it) return reply_ok(target, false);
    uint8_t bytes[RTK_GDB_REGISTER_BYTES];
    rtk_cpu_to_gdb(&it->cpu, &it->floats, bytes);
    rtk_put_hex(&target->reply, bytes, sizeof bytes);
}

static void write_registers(rtk_gdb_target *target, const char *rest) {
    rtk_gdb_registers *it = seen_registers(target);
    rtk_text bytes = {0};
    rtk_put_from_hex(&bytes, rest);
    bool ok = it && bytes.size >= RTK_GDB_REGISTER_BYTES;
    if (ok) rtk_cpu_from_gdb(&it->cpu, &it->floats, (const uint8_t *)bytes.bytes);
    rtk_text_free(&bytes);
    reply_ok(target, ok);
}

static void read_memory(rtk_gdb_target *target, const char *rest) {
    uint64_t address = rtk_take_hex(&rest), size = rtk_take_hex(&rest);
    char bytes[RTK_LARGEST_PACKET / 2];
    size = rtk_tracee_read(tracee_of(target), address, bytes,
                           size < sizeof bytes ? size : sizeof bytes);
    if (!size) return reply_ok(target, false);
    rtk_put_hex(&target->reply, bytes, size);
}

static void write_memory(rtk_gdb_target *target, const char *rest) {
    uint64_t address = rtk_take_hex(&rest), size = rtk_take_hex(&rest);
    rtk_text bytes = {0};
    rtk_put_from_hex(&bytes, rest);
    target->was_written = true;
    reply_ok(target,
             bytes.size == size && rtk_tracee_write(tracee_of(target), address, bytes.bytes, size));
    rtk_text_free(&bytes);
}

// The packet ends with ":OFFSET,LENGTH".
static void reply_part(rtk_gdb_target *target, const char *rest, const char *bytes, size_t size) {
    rest = strrchr(rest, ':') ? strrchr(rest, ':') + 1 : rest;
    uint64_t offset = rtk_take_hex(&rest), length = rtk_take_hex(&rest);
    size_t left = offset < size ? size - offset : 0;
    reply(target, left > length ? "m" : "l");
    if (left) rtk_text_add(&target->reply, bytes + offset, left < length ? left : length);
}

static void read_auxiliary_vector(rtk_gdb_target *target, const char *rest) {
    char path[32], bytes[4096];
    snprintf(path, sizeof path, "/proc/%d/auxv", target->cursor.history->checkpoints.group);
    FILE *file = fopen(path, "re");
    if (!file) return reply_ok(target, false);
    reply_part(target, rest, bytes, fread(bytes, 1, sizeof bytes, file));
    fclose(file);
}

static void name_executable(rtk_gdb_target *target, const char *rest) {
    size_t count = 0;
    const rtk_module *program = rtk_code_map_modules(target->cursor.history->code, &count);
    if (!count) return reply_ok(target, false);
    reply_part(target, rest, program->path, strlen(program->path));
}

// Breakpoints and watchpoints

// False for a watchpoint of reads alone. gdb then makes do with one of any access.
static bool read_trap(const char *rest, rtk_trap *out) {
    static const rtk_trap_kind kinds[] = {RTK_TRAP_CODE, RTK_TRAP_CODE, RTK_TRAP_CHANGE,
                                          RTK_TRAP_STEP, RTK_TRAP_ACCESS};
    uint64_t type = rtk_take_hex(&rest);
    out->kind = type < RTK_COUNT(kinds) ? kinds[type] : RTK_TRAP_STEP;
    out->address = rtk_take_hex(&rest);
    out->size = out->kind == RTK_TRAP_CODE ? 0 : rtk_take_hex(&rest);
    return out->kind != RTK_TRAP_STEP;
}

static void add_trap(rtk_gdb_target *target, const char *rest) {
    rtk_trap trap;
    if (!read_trap(rest, &trap)) return;
    RTK_PUSH(&target->traps, trap);
    bool fits = rtk_traps_fit(&target->traps);
    target->traps.count -= !fits;
    reply_ok(target, fits);
}

static void remove_trap(rtk_gdb_target *target, const char *rest) {
    rtk_trap trap;
    if (!read_trap(rest, &trap)) return;
    rtk_trap *found = rtk_traps_find(&target->traps, &trap);
    if (found) *found = target->traps.items[--target->traps.count];
    reply(target, "OK");
}

// Moves

// The actions are as in "s:2;c". A recording decides which thread runs, so only the first counts.
static void resume(rtk_gdb_target *target, const char *rest) {
    const char *thread = rest + strcspn(rest, ":;");
    bool has_thread = *thread++ == ':';
    rtk_gdb_move(target, false, *rest == 's' || *rest == 'S',
                 has_thread ? rtk_take_hex(&thread) : 0, has_thread && !strchr(rest, ';'));
}

static void resume_backwards(rtk_gdb_target *target, const char *rest) {
    uint64_t locked = target->locked_thread;
    rtk_gdb_move(target, true, *rest == 's', locked ? locked : target->seen_thread, locked);
}

static void restart(rtk_gdb_target *target, const char *rest) {
    (void)rest;
    rtk_gdb_restart(target);
}

static void run_monitor_command(rtk_gdb_target *target, const char *rest) {
    rtk_text command = {0}, *out = &target->output;
    rtk_put_from_hex(&command, rest);
    const char *text = rtk_text_string(&command);
    uint32_t frames = target->cursor.history->frames;
    char *end = NULL;
    uint64_t frame = strncmp(text, "frame ", 6) == 0 ? strtoull(text + 6, &end, 10) : 0;
    bool is_query = strcmp(text, "frame") == 0, is_frame = frame && frame <= frames && !*end;
    if (is_query)
        rtk_text_printf(out, "Frame %" PRIu32 " of %" PRIu32 ".\n",
                        rtk_tracee_frame(tracee_of(target)), frames);
    else if (is_frame)
        target->next_frame = (uint32_t)frame;
    else if (end && frames)
        rtk_text_printf(out, "The run's frames go from 1 to %" PRIu32 ".\n", frames);
    else if (end)
        rtk_text_puts(out, "The run has no frames. Record it with --frame-at FUNCTION.\n");
    else
        rtk_text_puts(out, "monitor frame      say which frame this is\n"
                           "monitor frame N    have `continue` go to the start of frame N\n");
    reply_ok(target, is_query || is_frame || !end);
    rtk_text_free(&command);
}

typedef struct handler {
    const char *name;
    void (*handle)(rtk_gdb_target *target, const char *rest);
    const char *reply; // For a packet that needs no function.
} handler;

static const handler handlers[] = {
    {"qSupported", .handle = tell_features},
    {"QStartNoAckMode", .handle = stop_acknowledging},
    {"!", .reply = "OK"},
    {"qAttached", .reply = "0"},
    {"qSymbol", .reply = "OK"},
    {"vKill", .reply = "OK"},
    {"D", .reply = "OK"},
    {"?", .handle = tell_stop},
    {"qfThreadInfo", .handle = list_threads},
    {"qsThreadInfo", .reply = "l"},
    {"qThreadExtraInfo,", .handle = tell_name},
    {"qCRC", .reply = ""},
    {"qC", .handle = tell_seen_thread},
    {"T", .handle = tell_if_alive},
    {"H", .handle = choose_thread},
    {"qGetTLSAddr:", .handle = find_thread_local},
    {"g", .handle = read_registers},
    {"G", .handle = write_registers},
    {"m", .handle = read_memory},
    {"M", .handle = write_memory},
    {"qXfer:auxv:read", .handle = read_auxiliary_vector},
    {"qXfer:exec-file:read", .handle = name_executable},
    {"Z", .handle = add_trap},
    {"z", .handle = remove_trap},
    {"vCont?", .reply = "vCont;c;C;s;S"},
    {"vCont;", .handle = resume},
    {"b", .handle = resume_backwards},
    {"vRun", .handle = restart},
    {"qRcmd,", .handle = run_monitor_command},
};

// An empty reply says that the packet isn't supported.
static void handle(rtk_gdb_target *target, const char *packet) {
    for (const handler *it = handlers; it < handlers + RTK_COUNT(handlers); it++) {
        size_t size = strlen(it->name);
        if (strncmp(packet, it->name, size) != 0) continue;
        return it->handle ? it->handle(target, packet + size) : reply(target, it->reply);
    }
}

static bool is_interrupted(void *context) {
    rtk_gdb_target *target = context;
    rtk_gdb_print(&target->link, &target->output);
    return rtk_gdb_interrupts(&target->link, 0);
}

void rtk_gdb_serve(rtk_history *history, uint32_t frame, int in, int out) {
    rtk_gdb_target target = {.link = {.in = in, .out = out}, .cursor.history = history};
    rtk_cursor *cursor = &target.cursor;
    uint64_t tick = history->findings.count ? history->findings.items[0] : history->last_tick;
    rtk_cursor_go(cursor, rtk_instant_at(tick));
    if (frame && frame <= history->frames) rtk_go_to_frame(cursor, frame);
    rtk_gdb_stop(&target, (rtk_arrival){0});
    target.output.size = 0;
    cursor->is_interrupted = is_interrupted;
    cursor->context = &target;

    rtk_text packet = {0};
    while (rtk_gdb_receive(&target.link, &packet)) {
        target.reply.size = 0;
        if (strcmp(packet.bytes, "k") == 0) continue; // The one packet that has no reply.
        handle(&target, packet.bytes);
        rtk_gdb_print(&target.link, &target.output);
        rtk_gdb_send(&target.link, rtk_text_string(&target.reply), target.reply.size);
    }
    rtk_text_free(&packet);
    rtk_text_free(&target.reply);
    rtk_text_free(&target.output);
    free(target.traps.items);
    free(target.threads.items);
    free(target.registers.items);
    rtk_cursor_free(cursor);
}
