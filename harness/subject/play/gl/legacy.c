// legacy.c: display lists, evaluators and picking. A list's number is never translated, since a
// game may count on from it, and any driver takes any number.
#include "subject/play/gl/call.h"

static long next_list = 1;

// Where GL puts what glRenderMode then counts.
static struct room {
    void *memory;
    size_t size;
} selection, feedback;

static void generate_lists(rtk_gl_call *it) {
    rtk_source *source = RTK_SOURCE("GL lists");
    uint32_t first = (uint32_t)next_list;
    if (it->context->is_real) {
        rtk_gl_invoke(it);
        first = (uint32_t)it->device->result.low;
        rtk_tape_turn(source);
        rtk_tape_add(source, &first, sizeof first);
    }
    rtk_entry_copy(rtk_tape_peek(source), &first, sizeof first);
    rtk_tape_skip(source);
    if (first + it->args[0] > next_list) next_list = first + it->args[0];
    it->device->result.low = first;
}

static void change_state_unseen(rtk_gl_call *it) {
    rtk_gl_command(it);
    it->context->has_hidden_state = true;
}

static void call_lists(rtk_gl_call *it) {
    change_state_unseen(it);
    uint32_t type = (uint32_t)it->args[1];
    size_t each = type - GL_2_BYTES < 3 ? 2 + type - GL_2_BYTES : rtk_gl_type_size(type);
    if (it->args[0] > 0) rtk_gl_hash_bytes((const void *)it->args[2], (size_t)it->args[0] * each);
}

// The variant is the size of a number.
static void define_map(rtk_gl_call *it) {
    static const uint8_t components[] = {4, 1, 3, 1, 2, 3, 4, 3, 4}; // From GL_MAP1_COLOR_4 on.
    rtk_gl_command(it);
    bool is_surface = it->plan->count > 6;
    size_t kind = (size_t)(it->args[0] - (is_surface ? GL_MAP2_COLOR_4 : GL_MAP1_COLOR_4));
    const char *points = (const char *)it->args[it->plan->count - 1];
    for (long u = 0; points && kind < sizeof components && u < it->args[4]; u++)
        for (long v = 0; v < (is_surface ? it->args[8] : 1); v++)
            rtk_gl_hash_bytes(points + (u * it->args[3] + (v ? v * it->args[7] : 0)) * it->variant,
                              components[kind] * (size_t)it->variant);
}

static void set_room(rtk_gl_call *it) {
    rtk_gl_invoke(it);
    size_t size = it->args[0] > 0 ? (size_t)it->args[0] * sizeof(uint32_t) : 0;
    *(it->variant == GL_SELECT ? &selection : &feedback) =
        (struct room){(void *)it->args[it->plan->count - 1], size};
}

// How much of the room holds the answer.
static size_t used_size(const struct room *room, bool is_selection, int count) {
    size_t words = room->size / sizeof(uint32_t), used = is_selection ? 0 : (size_t)count;
    if (count < 0) return room->size;
    for (int hit = 0; is_selection && hit < count && used < words; hit++)
        used += 3 + (size_t)((const uint32_t *)room->memory)[used];
    return (used < words ? used : words) * sizeof(uint32_t);
}

static void set_render_mode(rtk_gl_call *it) {
    int old = rtk_gl_get(it->context, GL_RENDER_MODE, 0);
    rtk_gl_set(it->context, GL_RENDER_MODE, 0, it->args[0]);
    rtk_gl_command(it);
    int count = (int)it->device->result.low;
    it->device->result.low = 0;
    if (old != GL_SELECT && old != GL_FEEDBACK) return;
    const struct room *room = old == GL_SELECT ? &selection : &feedback;
    rtk_source *source = RTK_SOURCE("GL hits");
    rtk_tape_turn(source);
    if (rtk_run.is_live)
        rtk_tape_note(source, room->memory, used_size(room, old == GL_SELECT, count));
    if (!rtk_entry_copy(rtk_tape_state(source), room->memory, room->size))
        rtk_gl_require_driver(it);
    rtk_tape_value(RTK_SOURCE("glRenderMode"), &count, sizeof count);
    it->device->result.low = count;
}

const rtk_gl_handler rtk_gl_legacy_handlers[] = {
    {"glGenLists", .serve = generate_lists},
    {"glCallList glPopAttrib glBindProgramPipeline", .serve = change_state_unseen},
    {"glCallLists", .serve = call_lists},
    {"glMap1f glMap2f", define_map, .variant = sizeof(float)},
    {"glMap1d glMap2d", define_map, .variant = sizeof(double)},
    {"glSelectBuffer", set_room, .variant = GL_SELECT},
    {"glFeedbackBuffer", set_room, .variant = GL_FEEDBACK},
    {"glRenderMode", .serve = set_render_mode},
    {0},
};
