// answers.c: serves a call by its signature: how it is made, its result, and then its arguments.
//
// How:    p  Always made. Its answer is the same with no display, so it isn't recorded.
//         d  Always made, and its answer is recorded.
//         a  Answered from the tape, and made only if that has no answer.
//         r  The same, unless the game can see what is drawn.
//         m  Makes an object, unless that failed in the live run.
// Result: v none; i 32 bits; l 64; g 128; s a string; S one for the caller to free; F a finger;
//         x the last argument that it fills, or NULL; W, R, T or O a kind of handle.
// Others: . passed on; k a number, and h a handle, that says what is asked about; 1, 2, 4, 8, R, M
//         and A are filled with that many bytes, a rectangle, a display mode or an audio format; N
//         with as many floats as the next argument says.
#include <string.h>

#include "subject/base/format.h"
#include "subject/base/map.h"
#include "subject/base/memory.h"
#include "subject/model/heap.h"
#include "subject/play/sdl2/device.h"
#include "subject/run/elapsed.h"

enum { MOST_FLOATS = 16, FINGER_SIZE = 24, LARGEST_FIXED_ANSWER = 256 };

bool rtk_device_draws;

static size_t result_size(char letter) {
    return letter == 'v' ? 0 : letter == 'i' ? 4 : letter == 'g' ? 16 : 8;
}

static size_t filled_size(const rtk_device_call *call, const char *letters, size_t index) {
    char letter = letters[index];
    if (letter >= '1' && letter <= '8') return (size_t)(letter - '0');
    if (letter != 'N') return letter == 'R' ? 16 : letter == 'M' ? 24 : letter == 'A' ? 12 : 0;
    unsigned count = (unsigned)call->words[index + 1];
    return (count < MOST_FLOATS ? count : MOST_FLOATS) * sizeof(float);
}

static rtk_source *source_of(const rtk_device_call *call) {
    rtk_device_function *function = call->function;
    if (function->source) return function->source;
    const char *letters = function->signature + 2;
    if (!strpbrk(letters, "kh")) return function->source = rtk_source_named(function->name);
    char name[RTK_MAX_NAME], *end = stpcpy(name, function->name);
    for (size_t i = 0; letters[i]; i++, end += strlen(end)) {
        long key = letters[i] == 'h' ? rtk_handle_number(call->words[i]) : (int)call->words[i];
        if (strchr("kh", letters[i])) rtk_format(end, sizeof name - (end - name), " %ld", key);
    }
    return rtk_source_named(name);
}

// Moves the result and what the call fills to or from `bytes`. Returns how many that takes.
static size_t transfer(rtk_device_call *call, char *bytes, size_t room, bool to_bytes) {
    const char *letters = call->function->signature + 2;
    size_t used = result_size(letters[-1]);
    if (used > room) return room;
    memcpy(to_bytes ? (void *)bytes : &call->result, to_bytes ? (void *)&call->result : bytes,
           used);
    for (size_t i = 0; letters[i]; i++) {
        size_t size = filled_size(call, letters, i);
        void *argument = (void *)call->words[i];
        if (used + size > room) return room;
        if (size && argument)
            memcpy(to_bytes ? bytes + used : argument, to_bytes ? argument : bytes + used, size);
        used += size;
    }
    return used;
}

// The game gets its own copy, at an address that is the same in every run.
static long keep(rtk_source *source, char letter, const void *bytes, size_t size) {
    static rtk_map latest;
    uint64_t *kept = rtk_map_at(&latest, (uintptr_t)source);
    size_t kept_size = !*kept ? 0 : letter == 'F' ? FINGER_SIZE : strlen((const char *)*kept);
    if (letter != 'S' && *kept && kept_size == size && memcmp((void *)*kept, bytes, size) == 0)
        return (long)*kept;
    char *copy = rtk_allocate(size + FINGER_SIZE, sizeof(void *), 0);
    memcpy(copy, bytes, size);
    copy[size] = '\0';
    if (letter != 'S') *kept = (uintptr_t)copy;
    return (long)copy;
}

static void give_answer(rtk_device_call *call, rtk_source *source, char *bytes, size_t size) {
    const char *signature = call->function->signature;
    size_t used = transfer(call, bytes, size, false);
    if (strchr("sSF", signature[1]) && call->result.low)
        call->result.low = keep(source, signature[1], bytes + used, size - used);
    if (signature[1] == 'x' && call->result.low)
        call->result.low = call->words[strlen(signature) - 3];
}

static void find_handle(rtk_device_call *call, long (*find)(rtk_handle_kind, long)) {
    static const char letters[] = "WRTO";
    const char *kind = strchr(letters, call->function->signature[1]);
    if (kind) call->result.low = find((rtk_handle_kind)(kind - letters), call->result.low);
}

static void ask(rtk_device_call *call, rtk_source *source) {
    char letter = call->function->signature[1];
    rtk_device_invoke(call);
    find_handle(call, rtk_handle_find);
    const char *rest = strchr("sSF", letter) ? (const char *)call->result.low : NULL;
    size_t rest_size = !rest ? 0 : letter == 'F' ? FINGER_SIZE : strlen(rest);
    if (strchr("sSFx", letter)) call->result.low = call->result.low != 0;

    char *bytes = rtk_take(LARGEST_FIXED_ANSWER + rest_size);
    size_t size = transfer(call, bytes, LARGEST_FIXED_ANSWER, true);
    // NOLINTNEXTLINE(bugprone-not-null-terminated-result): a tape entry has a size instead.
    if (rest) memcpy(bytes + size, rest, rest_size);
    rtk_tape_note(source, bytes, size + rest_size);
    give_answer(call, source, bytes, size + rest_size);
    rtk_give(bytes, LARGEST_FIXED_ANSWER + rest_size);
    if (letter == 'S') RTK_SDL_DO(call, free, rest);
}

static void make(rtk_device_call *call, rtk_source *source, const rtk_tape_entry *entry) {
    bool was_made = true;
    rtk_entry_copy(entry, &was_made, sizeof was_made);
    if (was_made) rtk_device_invoke(call);
    find_handle(call, rtk_handle_make);
    was_made = call->result.low != 0;
    rtk_tape_note(source, &was_made, sizeof was_made);
}

void rtk_device_note_fault(void) {
    rtk_tape_turn(RTK_SOURCE("fault"));
    rtk_tape_add(RTK_SOURCE("fault"), NULL, 0);
}

static bool must_draw(void) {
    const rtk_tape_entry *fault = rtk_tape_peek(RTK_SOURCE("fault"));
    return rtk_device_draws || (fault && rtk_elapsed.frame >= fault->frame);
}

void rtk_device_answer(rtk_device_call *call) {
    char how = call->function->signature[0];
    if (how == 'p') {
        rtk_device_invoke(call);
        find_handle(call, rtk_handle_find);
        return;
    }
    rtk_source *source = source_of(call);
    rtk_tape_turn(source);
    const rtk_tape_entry *entry = rtk_tape_state(source);
    if (how == 'm') {
        make(call, source, entry);
    } else if (!entry) {
        ask(call, source);
    } else {
        if (how == 'd' || (how == 'r' && must_draw())) rtk_device_invoke(call);
        give_answer(call, source, (char *)rtk_entry_bytes(entry), entry->size);
    }
}
