// gl_calls.c: turns a call into a question and into the driver's own arguments, and an answer into
// what the game gets.
#include "subject/play/x11/gl_calls.h"

#include <stdlib.h>

#include "subject/base/assert.h"
#include "subject/base/digest.h"
#include "subject/base/format.h"
#include "subject/base/map.h"
#include "subject/model/heap.h"
#include "subject/play/x11/clients.h"
#include "subject/play/x11/objects.h"

enum {
    MOST_CONFIGURATIONS = 8192,
    MOST_ATTRIBUTES = 62,
    QUESTION_WORDS = 72,
    FIRST_ID = 0x7f000000, // A server's own IDs have 29 bits.
    EGL_END = 0x3038,
};

typedef struct question {
    rtk_topic *topic;
    uint32_t words[QUESTION_WORDS];
    size_t count;
} question;

typedef struct description {
    uint64_t known; // A bit for each attribute.
    int32_t values[MOST_ATTRIBUTES];
} description;

// A configuration's handle is the address of one of these, and the tape has its index.
RTK_APART static struct {
    long real;
    description *description;
} configurations[MOST_CONFIGURATIONS];

static struct {
    rtk_map objects, configurations, lasting, texts;
    uint32_t object_count;
    rtk_x_queue answer;
} known;

rtk_x_gl_object *rtk_x_gl_object_of(long handle) {
    return handle ? (rtk_x_gl_object *)rtk_map_get(&known.objects, (uint64_t)handle) : NULL;
}

// One that `is_id` fits in an ID of the X server's.
static long new_handle(long real, bool is_id) {
    rtk_x_gl_object *it = rtk_take(sizeof *it);
    *it = (rtk_x_gl_object){real, .number = ++known.object_count};
    long handle = is_id ? FIRST_ID + (long)it->number : rtk_handle_make_up(RTK_HANDLE_OTHER);
    *rtk_map_at(&known.objects, (uint64_t)handle) = (uintptr_t)it;
    return handle;
}

// MOST_CONFIGURATIONS for a word that is no configuration.
static uint32_t index_of(long handle) {
    uintptr_t index = ((uintptr_t)handle - (uintptr_t)configurations) / sizeof *configurations;
    return index < MOST_CONFIGURATIONS ? (uint32_t)index : MOST_CONFIGURATIONS;
}

static void add_configurations(const long *reals, int count) {
    for (int i = 0; i < count; i++) {
        uint64_t *place = rtk_map_at(&known.configurations, (uint64_t)reals[i]);
        if (!*place) *place = known.configurations.count;
        if (*place > MOST_CONFIGURATIONS)
            rtk_run_give_up("GL has offered more than %d configurations", MOST_CONFIGURATIONS);
        uint32_t index = (uint32_t)*place - 1;
        configurations[index].real = reals[i];
        rtk_x_queue_add(&known.answer, &index, sizeof index);
    }
}

static void give_configurations(long *out, rtk_bytes indices, size_t count) {
    for (size_t i = 0; i < count; i++)
        out[i] = (long)&configurations[rtk_x_32(indices.bytes, 4 * i) % MOST_CONFIGURATIONS];
}

int rtk_x_gl_attribute(const int *list, int end, int name, int otherwise) {
    for (; list && *list != end; list += 2)
        if (*list == name) otherwise = list[1];
    return otherwise;
}

void rtk_x_gl_flush(char kind, long connection) {
    if (!connection || rtk_x_gl_object_of(connection)) return;
    if (kind == 'D') RTK_XLIB(int, XFlush, void *)((void *)connection);
    if (kind == 'X') RTK_XCB(int, flush, void *)((void *)connection);
}

static void add_word(question *it, long word) {
    if (it->count < QUESTION_WORDS) it->words[it->count++] = (uint32_t)word;
}

// Each list counts as one of the same length, so that any other can stand in for it.
static void add_list(question *it, char letter, const void *list) {
    enum { USE_GL = 1, RGBA = 4, STEREO = 6, LONGEST = 60 };
    size_t end = it->count + LONGEST;
    const int *word = list;
    const intptr_t *wide = list;
    while (list && it->count < end) {
        long name = letter == 'P' ? *wide++ : *word++;
        if (name == (letter == 'B' || letter == 'P' ? EGL_END : 0)) break;
        bool has_value = letter != 'U' || (name != USE_GL && (name < RGBA || name > STEREO));
        add_word(it, name);
        add_word(it, !has_value ? 1 : letter == 'P' ? *wide++ : *word++);
    }
    while (it->count < end && it->count < QUESTION_WORDS) add_word(it, 0);
}

static void add_handle(question *it, long word) {
    const rtk_x_gl_object *object = rtk_x_gl_object_of(word);
    uint32_t id = object ? object->number : (uint32_t)word;
    if (!object) rtk_x_objects_to_tape((uint8_t *)&id, sizeof id);
    add_word(it, id);
}

static void pose(const rtk_device_call *call, const char *letters, question *out) {
    char name[RTK_MAX_NAME];
    rtk_format(name, sizeof name, "%s", call->function->name);
    out->count = 0;
    for (size_t i = 0; letters[i]; i++) {
        long word = call->words[i];
        if (letters[i] == 'k')
            rtk_format(name, sizeof name, "%s %d", call->function->name, (int)word);
        if (letters[i] == 'i') add_word(out, word);
        if (letters[i] == 'f') add_word(out, index_of(word));
        if (letters[i] == 'h') add_handle(out, word);
        if (letters[i] == 'l' || letters[i] == 'o') add_word(out, word != 0);
        if (letters[i] == 'V') add_word(out, word ? (long)((const rtk_x_visual *)word)->id : 0);
        if (strchr("ABPU", letters[i])) add_list(out, letters[i], (const void *)word);
    }
    out->topic = rtk_topic_named(name);
    rtk_topic_turn(out->topic);
}

static rtk_bytes bytes_of(const question *it) {
    return (rtk_bytes){it->words, it->count * sizeof *it->words};
}

static rtk_bytes recall(const question *it, bool is_exact) {
    rtk_bytes found = rtk_topic_due(it->topic, bytes_of(it));
    return found.bytes ? found : rtk_topic_nearest(it->topic, bytes_of(it), is_exact, NULL);
}

// Outside control. Returns the driver's Xlib display, if the call has one.
static void *put_real_arguments(rtk_device_call *call, const char *letters) {
    void *display = NULL;
    for (size_t i = 0; letters[i]; i++) {
        long *word = &call->words[i];
        const rtk_x_gl_object *object = strchr("hD", letters[i]) ? rtk_x_gl_object_of(*word) : NULL;
        if (object) {
            *word = object->real;
        } else if (letters[i] == 'f') {
            *word =
                index_of(*word) < MOST_CONFIGURATIONS ? configurations[index_of(*word)].real : 0;
        } else if (letters[i] == 'V' && *word && display) {
            *word = (long)rtk_x_visual_on(display, ((const rtk_x_visual *)*word)->id);
        } else if (strchr("DX", letters[i]) && *word) {
            display = rtk_x_driver_display(letters[i], (void *)*word);
            *word = letters[i] == 'D' ? (long)display : (long)rtk_x_xcb_of(display);
        }
    }
    return display;
}

// Only those that add attributes, or functions that retake serves.
static bool is_served_extension(rtk_bytes name) {
    static const char *const parts[] = {"_create_context",    "_context_flush_control",
                                        "_fbconfig_float",    "_fbconfig_packed_float",
                                        "_framebuffer_sRGB",  "_proc_address",
                                        "_multisample",       "_swap_control",
                                        "_visual_info",       "_visual_rating",
                                        "_no_config_context", "_gl_colorspace",
                                        "_surfaceless",       "_client_extensions",
                                        "_platform_base",     "_platform_x",
                                        "_present_opaque",    "_pixel_format_float",
                                        "_config_attribs"};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        if (memmem(name.bytes, name.size, parts[i], strlen(parts[i]))) return true;
    return false;
}

static void add_text(const char *text, bool may_list_extensions) {
    for (size_t size; *text; text += size) {
        size = strcspn(text, " ");
        bool is_extension =
            may_list_extensions && (!strncmp(text, "GLX_", 4) || !strncmp(text, "EGL_", 4));
        bool is_kept = !is_extension || is_served_extension((rtk_bytes){text, size});
        size += text[size] == ' ';
        if (is_kept) rtk_x_queue_add(&known.answer, text, size);
    }
    rtk_x_queue_add(&known.answer, "", 1);
}

// Makes the real call, and returns its result. The answer is left in `known`.
static long ask_driver(const rtk_device_call *call, const char *signature) {
    char kind = *signature;
    const char *letters = signature + 1;
    rtk_device_call real = *call;
    int error = rtk_device_leave(call);
    void *display = put_real_arguments(&real, letters);
    rtk_x_driver_begin();
    rtk_device_invoke_inside(&real);
    long result = real.result.low;
    rtk_x_gl_answer it = {.result = kind == 'v'           ? 0
                                    : strchr("ibz", kind) ? (int32_t)result
                                                          : result != 0};
    it.error = rtk_x_driver_end(display, strchr("CWb", kind));

    const long *list = kind == 'L' ? (const long *)result : NULL;
    for (size_t i = 0, filled = 0; letters[i]; i++) {
        if (letters[i] == 'o' && call->words[i]) it.filled[filled] = *(const int *)call->words[i];
        filled += letters[i] == 'o';
        if (letters[i] == 'l' && it.result) list = (const long *)call->words[i];
        if (letters[i] == 'V' && display) free((void *)real.words[i]);
    }
    if (kind == 'V' && result) it.result = (int32_t)((const rtk_x_visual *)result)->id;
    rtk_x_queue_add(&known.answer, &it, sizeof it);
    if (list) add_configurations(list, it.filled[0]);
    if (strchr("sx", kind) && result) add_text((const char *)result, kind == 'x');
    if (strchr("LV", kind)) free((void *)result);
    rtk_device_return(call, error);
    return result;
}

static long text_for_game(rtk_bytes text) {
    if (!text.size || ((const char *)text.bytes)[text.size - 1]) return 0;
    uint64_t *kept = rtk_map_at(&known.texts, rtk_digest(0, text.bytes, text.size));
    if (!*kept) *kept = (uintptr_t)rtk_text_for_game(text.bytes);
    return (long)*kept;
}

// The same handle each time for the same key.
static long lasting_handle(uint64_t key, long real) {
    uint64_t *handle = rtk_map_at(&known.lasting, key);
    if (!*handle) *handle = (uint64_t)new_handle(real, false);
    rtk_x_gl_object_of((long)*handle)->real = real;
    return (long)*handle;
}

// EGL gives the same display for the same connection.
static long display_for_game(const rtk_device_call *call, const char *letters, long real) {
    size_t place = strcspn(letters, "DX");
    long connection = letters[place] ? call->words[place] : 0;
    long handle = lasting_handle((uint64_t)connection + 1, real);
    rtk_x_gl_object *display = rtk_x_gl_object_of(handle);
    display->connection = connection;
    display->kind = letters[place];
    return handle;
}

static void give(rtk_device_call *call, const char *signature, rtk_bytes found, long real) {
    char kind = *signature;
    const char *letters = signature + 1;
    rtk_x_gl_answer it;
    memcpy(&it, found.bytes, sizeof it);
    rtk_bytes rest = {(const char *)found.bytes + sizeof it, found.size - sizeof it};
    size_t count = rest.size / sizeof(uint32_t);
    for (size_t i = 0, filled = 0; letters[i]; i++) {
        if (letters[i] == 'l' && call->words[i]) {
            int room = (int)call->words[i + 1];
            if (room < (int)count) count = room > 0 ? (size_t)room : 0;
            give_configurations((long *)call->words[i], rest, count);
            it.filled[0] = (int32_t)count;
        }
        if (letters[i] == 'o' && call->words[i]) *(int *)call->words[i] = it.filled[filled];
        filled += letters[i] == 'o';
    }

    long result = it.result;
    if (result && strchr("sx", kind)) result = text_for_game(rest);
    if (result && strchr("CSW", kind)) result = new_handle(real, kind == 'W');
    if (result && kind == 'F') result = lasting_handle((uintptr_t)call->function, real);
    if (result && kind == 'E') result = display_for_game(call, letters, real);
    if (result && kind == 'V')
        result = (long)rtk_x_visual_on((void *)call->words[0], (uint32_t)result);
    if (result && kind == 'L') {
        result = (long)rtk_allocate(count * sizeof(long), sizeof(long), 0);
        give_configurations((long *)result, rest, count);
    }
    call->result.low = result;
    if (it.error.code && *letters == 'D' && !rtk_x_gl_object_of(call->words[0]))
        rtk_x_report_error((void *)call->words[0], it.error);
}

static noreturn void refuse_new_question(const rtk_device_call *call) {
    rtk_run_give_up("the game calls %s in a way that it didn't in the play, so the driver's answer "
                    "isn't known; record a new play",
                    call->function->name);
}

void rtk_x_gl_serve_as(rtk_device_call *call, const char *signature) {
    const char *letters = signature + 1;
    const rtk_x_gl_object *display = *letters == 'h' ? rtk_x_gl_object_of(call->words[0]) : NULL;
    if (*letters && strpbrk(letters + 1, "hp"))
        rtk_x_gl_flush(*(display ? &display->kind : letters),
                       display ? display->connection : call->words[0]);

    question asked;
    pose(call, letters, &asked);
    long real = 0;
    rtk_bytes found = recall(&asked, false);
    const rtk_x_gl_answer success = {.result = *signature != 'z'};
    if (rtk_tape_plays() && !found.bytes && strchr("vbzCSW", *signature))
        found = (rtk_bytes){&success, sizeof success};
    // An SDL2 game has no connection of its own, and its older plays have none of these answers.
    if (!rtk_tape_plays() || (!found.bytes && !rtk_x_newest_connection())) {
        rtk_x_queue_drop(&known.answer, rtk_x_queue_size(&known.answer));
        if (rtk_run.is_live)
            real = ask_driver(call, signature);
        else
            rtk_x_gl_make_up(call, signature, index_of(call->words[1]), &known.answer);
        found = (rtk_bytes){rtk_x_queue_front(&known.answer), rtk_x_queue_size(&known.answer)};
        rtk_topic_note(asked.topic, bytes_of(&asked), found);
    }
    if (!found.bytes || found.size < sizeof(rtk_x_gl_answer)) refuse_new_question(call);
    give(call, signature, found, real);
}

void rtk_x_gl_serve(rtk_device_call *call) {
    rtk_x_gl_serve_as(call, call->function->signature);
}

static void ask_description(const rtk_device_call *call, const int *attributes, size_t count,
                            int success, description *out) {
    rtk_device_call real = *call;
    int error = rtk_device_leave(call);
    put_real_arguments(&real, call->function->signature + 1);
    for (size_t i = 0; i < count; i++) {
        real.words[2] = attributes[i];
        real.words[3] = (long)&out->values[i];
        rtk_device_invoke_inside(&real);
        out->known |= (uint64_t)((int)real.result.low == success) << i;
    }
    rtk_device_return(call, error);
}

void rtk_x_gl_describe(rtk_device_call *call, const int *attributes, size_t count, int success) {
    RTK_ASSERT(count <= MOST_ATTRIBUTES);
    uint32_t index = index_of(call->words[1]);
    description *it = index < MOST_CONFIGURATIONS ? configurations[index].description : NULL;
    if (!it && index < MOST_CONFIGURATIONS) {
        it = configurations[index].description = rtk_take(sizeof *it);
        question asked = {rtk_topic_named("GL configuration"), {index}, 1};
        size_t size = sizeof it->known + count * sizeof *it->values;
        rtk_topic_turn(asked.topic);
        if (rtk_run.is_live) ask_description(call, attributes, count, success, it);
        rtk_topic_note(asked.topic, bytes_of(&asked), (rtk_bytes){it, size});
        rtk_bytes found = recall(&asked, true);
        if (found.size == size) memcpy(it, found.bytes, size);
    }
    size_t place = 0;
    while (place < count && attributes[place] != (int)call->words[2]) place++;
    if (!it || place == count || !(it->known >> place & 1) || !call->words[3]) {
        rtk_x_gl_serve(call);
        return;
    }
    *(int *)call->words[3] = it->values[place];
    call->result.low = success;
}

void rtk_x_gl_find_function(rtk_device_call *call) {
    bool is_asked = rtk_run.is_live;
    if (is_asked) rtk_device_invoke(call);
    call->result.low =
        rtk_library_find((const char *)call->words[0], (void *)call->result.low, is_asked);
}
