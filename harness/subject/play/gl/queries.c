// queries.c: answers a query from the driver, from the tape or by a guess.
//
// Each question has its own source, named by the function and the arguments that say what is asked.
// An answer is the result, and then each array that was filled: its size in four bytes, and its
// bytes. A text that is returned comes last. An empty entry says that the guess was right, so that
// a rebuilt game is told of the state that it has set itself, and not of the player's.
#include <string.h>

#include "subject/base/digest.h"
#include "subject/base/format.h"
#include "subject/base/memory.h"
#include "subject/model/heap.h"
#include "subject/play/gl/call.h"

// GL doesn't say how many values it has filled in, so it is given room that is full of a mark.
enum { MARK = 0xa5, USUAL_ROOM = 1 << 14, LARGE_ROOM = 1 << 18 };

typedef struct answer {
    char *bytes;
    uint32_t size, capacity;
} answer;

static void append(answer *to, const void *bytes, size_t size) {
    RTK_RESERVE(to->bytes, to->capacity, to->size + size);
    if (bytes)
        memcpy(to->bytes + to->size, bytes, size);
    else
        memset(to->bytes + to->size, 0, size);
    to->size += (uint32_t)size;
}

static void append_array(answer *to, const void *bytes, size_t size) {
    append(to, &(uint32_t){(uint32_t)size}, sizeof(uint32_t));
    append(to, bytes, size);
}

static bool is_filled(const rtk_gl_call *it, int index) {
    return it->plan->parameters[index].way == '>';
}

static size_t known_room(const rtk_gl_call *it, int index) {
    return rtk_gl_length_of(it, index) * rtk_gl_element_size(it->plan->parameters[index].letter);
}

static uint64_t digest_of_array(const rtk_gl_call *it, int index) {
    const char *array = (const char *)it->args[index];
    char letter = it->plan->parameters[index].letter;
    if (!array) return 0;
    if (letter != 'l')
        return rtk_digest(0, array, letter == 's' ? strlen(array) : known_room(it, index));
    uint64_t digest = 0;
    for (size_t i = 0; i < rtk_gl_length_of(it, index); i++) {
        const char *text = ((const char *const *)array)[i];
        digest = rtk_digest(digest, text, strlen(text));
    }
    return digest;
}

// Other objects come and go, and would need a source each. Their answers are told apart by order.
static rtk_source *source_of(const rtk_gl_call *it) {
    char name[RTK_MAX_NAME], *end = stpcpy(name, it->plan->name);
    for (int i = 0; i < it->plan->count; i++) {
        const rtk_gl_parameter *parameter = &it->plan->parameters[i];
        uint64_t key = (uint32_t)it->args[i];
        if (parameter->way == '<') {
            key = digest_of_array(it, i);
        } else if (parameter->letter == 'P' && !parameter->way) {
            const rtk_gl_object *object = rtk_gl_find(it->context, 'P', (uint32_t)key);
            key = object ? object->program.content : 0;
        } else if (parameter->way || !strchr("124whkmtKU", parameter->letter)) {
            continue;
        }
        rtk_format(end, sizeof name - (size_t)(end - name), " %lx", key);
        end += strlen(end);
    }
    return rtk_source_named(name);
}

static long result_of(const rtk_gl_call *it, long word) {
    switch (it->plan->result) {
    case 'v': return 0;
    case '1': return (uint8_t)word;
    case 's': return word != 0;
    case '8': return word;
    default: return (int)word;
    }
}

static size_t filled_size(const char *room, size_t size, char letter) {
    if (letter == 'b') return size;
    if (letter == 's') return size && (uint8_t)*room != MARK ? strnlen(room, size - 1) + 1 : 0;
    static const uint64_t marks = 0x0101010101010101U * MARK;
    while (size >= sizeof marks && memcmp(room + size - sizeof marks, &marks, sizeof marks) == 0)
        size -= sizeof marks;
    while (size && (uint8_t)room[size - 1] == MARK) size--;
    size_t each = rtk_gl_element_size(letter);
    return (size + each - 1) / each * each;
}

static void ask(const rtk_gl_call *it, answer *out) {
    rtk_gl_call asked = *it;
    size_t rooms[RTK_CALL_WORDS] = {0};
    bool is_long = strstr(it->plan->name, "Map") || strstr(it->plan->name, "Uniform");
    for (int i = 0; i < it->plan->count; i++) {
        if (!is_filled(it, i) || !it->args[i]) continue;
        rooms[i] = it->plan->parameters[i].times ? known_room(it, i)
                   : is_long                     ? LARGE_ROOM
                                                 : USUAL_ROOM;
        asked.args[i] = (long)rtk_take(rooms[i] + 1);
        if (it->plan->parameters[i].letter != 'b') memset((void *)asked.args[i], MARK, rooms[i]);
    }
    rtk_gl_invoke(&asked);
    long word = it->device->result.low, result = result_of(it, word);
    append(out, &result, sizeof result);
    for (int i = 0; i < it->plan->count; i++) {
        if (!is_filled(it, i)) continue;
        char *room = (char *)asked.args[i];
        append_array(out, room,
                     room ? filled_size(room, rooms[i], it->plan->parameters[i].letter) : 0);
        rtk_give(room, rooms[i] + 1);
    }
    if (it->plan->result == 's' && word)
        append(out, (const char *)word, strlen((const char *)word));
}

static void append_values(answer *out, char letter, const rtk_gl_guess *guess) {
    size_t each = rtk_gl_element_size(letter);
    append(out, &(uint32_t){(uint32_t)(each * (size_t)guess->count)}, sizeof(uint32_t));
    for (int i = 0; i < guess->count; i++) {
        float single = (float)guess->values[i];
        long whole = letter == '1' ? guess->values[i] != 0 : (long)guess->values[i];
        append(out,
               letter == 'd'   ? (const void *)&guess->values[i]
               : letter == 'f' ? (void *)&single
                               : &whole,
               each);
    }
}

static void encode(const rtk_gl_call *it, const rtk_gl_guess *guess, answer *out) {
    long result = guess->text ? 1 : result_of(it, guess->result);
    append(out, &result, sizeof result);
    for (int i = 0; i < it->plan->count; i++) {
        if (!is_filled(it, i)) continue;
        char letter = it->plan->parameters[i].letter;
        size_t room = known_room(it, i), each = rtk_gl_element_size(letter);
        if (i == it->plan->count - 1 && letter != 's')
            append_values(out, letter, guess);
        else
            append_array(out, NULL, it->plan->parameters[i].count_at < 0 && room ? room : each);
    }
    if (guess->text) append(out, guess->text, strlen(guess->text));
}

// A game may keep the pointer, and may ask in each frame.
static long text_for_game(const char *bytes, size_t size) {
    static rtk_map texts;
    uint64_t key = rtk_digest(0, bytes, size), known = rtk_map_get(&texts, key);
    if (known) return (long)known;
    char *copy = memcpy(rtk_allocate(size + 1, 1, 0), bytes, size);
    copy[size] = '\0';
    *rtk_map_at(&texts, key) = (uintptr_t)copy;
    return (long)copy;
}

static void give(const rtk_gl_call *it, const char *at, size_t size) {
    const char *end = at + size;
    long result = 0;
    if (size < sizeof result) return;
    memcpy(&result, at, sizeof result);
    at += sizeof result;
    for (int i = 0; i < it->plan->count; i++) {
        uint32_t length;
        if (!is_filled(it, i) || (size_t)(end - at) < sizeof length) continue;
        memcpy(&length, at, sizeof length);
        at += sizeof length;
        if (length > (size_t)(end - at)) return;
        const rtk_gl_parameter *parameter = &it->plan->parameters[i];
        size_t room = parameter->times ? known_room(it, i) : length,
               taken = length < room ? length : room;
        char *filled = (char *)it->args[i];
        if (filled) memcpy(filled, at, taken);
        if (filled && taken && parameter->letter == 's') filled[taken - 1] = '\0';
        at += length;
    }
    bool is_text = it->plan->result == 's' && result;
    it->device->result.low = is_text ? text_for_game(at, (size_t)(end - at)) : result;
}

void rtk_gl_query(rtk_gl_call *it) {
    static answer real, guessed;
    real.size = guessed.size = 0;
    rtk_gl_guess guess = {.count = 1};
    if (it->plan->handler->guess) it->plan->handler->guess(it, &guess);
    for (int i = 0; i < it->plan->count; i++)
        if (is_filled(it, i) && it->plan->parameters[i].letter == 'b') guess.kind = RTK_GL_UNKNOWN;
    encode(it, &guess, &guessed);
    rtk_source *source = source_of(it);
    rtk_tape_turn(source);

    if (it->context->is_real) {
        ask(it, &real);
        bool agrees =
            real.size == guessed.size && memcmp(real.bytes, guessed.bytes, real.size) == 0;
        if (guess.kind != RTK_GL_USUAL)
            rtk_tape_note(source, real.bytes,
                          agrees && guess.kind == RTK_GL_TRACKED ? 0 : real.size);
        else if (!agrees)
            rtk_tape_add(source, real.bytes, real.size);
        give(it, real.bytes, real.size);
        return;
    }
    const rtk_tape_entry *entry =
        (guess.kind == RTK_GL_USUAL ? rtk_tape_take : rtk_tape_state)(source);
    if (entry && entry->size) {
        give(it, rtk_entry_bytes(entry), entry->size);
    } else if (guess.kind != RTK_GL_UNKNOWN) {
        give(it, guessed.bytes, guessed.size);
    } else {
        rtk_gl_require_driver(it);
        ask(it, &real);
        give(it, real.bytes, real.size);
    }
}

void rtk_gl_require_driver(rtk_gl_call *it) {
    if (!it->context->has_tried_offscreen) rtk_gl_consider_offscreen(it->device, it->context);
    if (!rtk_gl_is_drawn(it->context)) rtk_gl_need_driver(it->device->function->name);
}
