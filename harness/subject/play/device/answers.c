// answers.c: serves a call by its signature: how it is made, its result, and then its arguments.
//
// How:    p  Always made. Its answer is the same with no display, so it isn't recorded.
//         d  Always made, and its answer is recorded.
//         a  Answered from the tape, and made only if that has no answer.
//         r  The same, unless the game can see what is drawn.
//         m  Makes an object, unless that failed in the live run.
//         With a capital, each k, h and t among the arguments is part of the question, and has
//         answers of its own on the tape.
// Result: v none; i 32 bits; l 64; g 128; f a float; d a double; s a string; S one for the caller
//         to free; F a finger; x the last argument that it fills, or NULL; W, R, T or O a kind of
//         handle; o an O that there may be none of.
// Others: . passed on; k a number; h a handle; t a text; o is filled with a handle; 1, 2, 4, 8 and
//         [n] are filled with that many bytes, and N with as many floats as the next argument says.
//
// Floats and doubles that are passed have no letter. A ? marks what no letter can describe, and the
// call is then refused. With no device and no answer on the tape, a W, R, T or O is new, a string
// is empty, and all else is zero.
#include <string.h>

#include "subject/base/digest.h"
#include "subject/base/format.h"
#include "subject/base/map.h"
#include "subject/base/memory.h"
#include "subject/model/heap.h"
#include "subject/play/device/library.h"
#include "subject/run/elapsed.h"

enum { MOST_FLOATS = 16, FINGER_SIZE = 24 };

static const char HANDLE_LETTERS[] = "WRTO";

bool rtk_device_draws;

// One argument, and how many bytes the call fills through it.
typedef struct argument {
    const char *rest; // The letters of those after it.
    int index;
    char letter;
    size_t size;
} argument;

static size_t result_size(char letter) {
    return letter == 'v' ? 0 : letter == 'i' || letter == 'f' ? 4 : letter == 'g' ? 16 : 8;
}

static size_t filled_size(const rtk_device_call *call, argument *it) {
    switch (it->letter) {
    case '1':
    case '2':
    case '4':
    case '8': return (size_t)(it->letter - '0');
    case 'o': return sizeof(long);
    case 'N': {
        unsigned count = (unsigned)call->words[it->index + 1];
        return (count < MOST_FLOATS ? count : MOST_FLOATS) * sizeof(float);
    }
    case '[': {
        size_t size = 0;
        while (*it->rest++ != ']') size = 10 * size + (size_t)(it->rest[-1] - '0');
        return size;
    }
    default: return 0;
    }
}

static bool next_argument(const rtk_device_call *call, argument *it) {
    if (!*it->rest) return false;
    it->index++;
    it->letter = *it->rest++;
    it->size = filled_size(call, it);
    return true;
}

#define EACH_ARGUMENT(it, call) \
    for (argument it = {(call)->function->signature + 2, .index = -1}; next_argument(call, &(it));)

static rtk_source *source_of(const rtk_device_call *call) {
    rtk_device_function *function = call->function;
    if (function->source) return function->source;
    if (*function->signature >= 'a' || !strpbrk(function->signature + 2, "kht"))
        return function->source = rtk_source_named(function->name);
    char name[RTK_MAX_NAME];
    rtk_format(name, sizeof name, "%s", function->name);
    EACH_ARGUMENT(it, call) {
        if (!strchr("kht", it.letter)) continue;
        long word = call->words[it.index], key = (int)word;
        if (it.letter == 'h') key = rtk_handle_number(word);
        if (it.letter == 't' && word)
            key = (uint32_t)rtk_digest(0, (const char *)word, strlen((const char *)word));
        size_t length = strlen(name);
        rtk_format(name + length, sizeof name - length, " %ld", key);
    }
    return rtk_source_named(name);
}

// Of the result and of what the call fills.
static size_t fixed_size(const rtk_device_call *call) {
    size_t size = result_size(call->function->signature[1]);
    EACH_ARGUMENT(it, call) size += it.size;
    return size;
}

// Moves the result and what the call fills to or from `bytes`. Returns how many that takes.
static size_t transfer(rtk_device_call *call, char *bytes, size_t room, bool to_bytes) {
    size_t used = result_size(call->function->signature[1]);
    if (used > room) return room;
    memcpy(to_bytes ? (void *)bytes : &call->result, to_bytes ? (void *)&call->result : bytes,
           used);
    EACH_ARGUMENT(it, call) {
        void *filled = (void *)call->words[it.index];
        if (used + it.size > room) return room;
        if (it.size && filled)
            memcpy(to_bytes ? bytes + used : filled, to_bytes ? filled : bytes + used, it.size);
        used += it.size;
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
    if (signature[1] != 'x' || !call->result.low) return;
    EACH_ARGUMENT(it, call) if (it.size) call->result.low = call->words[it.index];
}

static void find_handle(rtk_device_call *call, long (*find)(rtk_handle_kind, long)) {
    char letter = call->function->signature[1];
    const char *kind = strchr(HANDLE_LETTERS, letter == 'o' ? 'O' : letter);
    if (kind) call->result.low = find((rtk_handle_kind)(kind - HANDLE_LETTERS), call->result.low);
}

static void ask(rtk_device_call *call, rtk_source *source) {
    char letter = call->function->signature[1];
    EACH_ARGUMENT(it, call) // A call that fails may leave it as it was.
    if (it.letter == 'o' && call->words[it.index]) *(long *)call->words[it.index] = 0;
    rtk_device_invoke(call);
    find_handle(call, rtk_handle_find);
    EACH_ARGUMENT(it, call) {
        long *filled = (long *)call->words[it.index];
        if (it.letter == 'o' && filled) *filled = rtk_handle_find(RTK_HANDLE_OTHER, *filled);
    }
    const char *rest = strchr("sSF", letter) ? (const char *)call->result.low : NULL;
    size_t rest_size = !rest ? 0 : letter == 'F' ? FINGER_SIZE : strlen(rest);
    if (strchr("sSFx", letter)) call->result.low = call->result.low != 0;

    size_t size = fixed_size(call);
    char *bytes = rtk_take(size + rest_size + 1);
    transfer(call, bytes, size, true);
    // NOLINTNEXTLINE(bugprone-not-null-terminated-result): a tape entry has a size instead.
    if (rest) memcpy(bytes + size, rest, rest_size);
    rtk_tape_note(source, bytes, size + rest_size);
    give_answer(call, source, bytes, size + rest_size);
    rtk_give(bytes, size + rest_size + 1);
    if (letter != 'S' || !rest) return;
    const rtk_device_library *library = call->function->library;
    rtk_device_function release = {.name = library->free ? library->free : "free",
                                   .library = library};
    rtk_device_do(call, &release, (long[8]){(long)rest});
}

static void make_up(rtk_device_call *call, rtk_source *source) {
    char letter = call->function->signature[1];
    EACH_ARGUMENT(it, call) {
        void *filled = (void *)call->words[it.index];
        if (it.size && filled) memset(filled, 0, it.size);
        if (it.letter == 'o' && filled) *(long *)filled = rtk_handle_make_up(RTK_HANDLE_OTHER);
    }
    const char *kind = strchr(HANDLE_LETTERS, letter);
    if (kind) call->result.low = rtk_handle_make_up((rtk_handle_kind)(kind - HANDLE_LETTERS));
    if (letter == 's' || letter == 'S') call->result.low = keep(source, letter, "", 0);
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
    char how = (char)(call->function->signature[0] | ('a' - 'A'));
    bool is_real = rtk_library_is_real(call->function->library);
    if (how != 'p' && how != 'm' && strchr(call->function->signature, '?'))
        rtk_refuse_call(call->function->name, "retake can't record its answer");
    if (how == 'p') {
        if (is_real) rtk_device_invoke(call);
        find_handle(call, rtk_handle_find);
        return;
    }
    rtk_source *source = source_of(call);
    rtk_tape_turn(source);
    const rtk_tape_entry *entry = rtk_tape_state(source);
    if (how == 'm' && is_real) {
        make(call, source, entry);
    } else if (!entry || how == 'm') {
        (is_real ? ask : make_up)(call, source);
    } else {
        if (is_real && (how == 'd' || (how == 'r' && must_draw()))) rtk_device_invoke(call);
        give_answer(call, source, (char *)rtk_entry_bytes(entry), entry->size);
    }
}
