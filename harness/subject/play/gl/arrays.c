// arrays.c: follows where each vertex attribute comes from: a buffer, or the game's own memory.
#include "subject/base/memory.h"
#include "subject/play/gl/call.h"

static const uint32_t client_settings[] = {GL_UNPACK_ALIGNMENT,
                                           GL_UNPACK_ROW_LENGTH,
                                           GL_UNPACK_SKIP_ROWS,
                                           GL_UNPACK_SKIP_PIXELS,
                                           GL_UNPACK_IMAGE_HEIGHT,
                                           GL_UNPACK_SKIP_IMAGES,
                                           GL_PIXEL_UNPACK_BUFFER_BINDING,
                                           GL_PACK_ALIGNMENT,
                                           GL_PACK_ROW_LENGTH,
                                           GL_PACK_SKIP_ROWS,
                                           GL_PACK_SKIP_PIXELS,
                                           GL_PACK_IMAGE_HEIGHT,
                                           GL_PACK_SKIP_IMAGES,
                                           GL_PIXEL_PACK_BUFFER_BINDING,
                                           GL_ARRAY_BUFFER_BINDING,
                                           GL_CLIENT_ACTIVE_TEXTURE,
                                           GL_VERTEX_ARRAY_BINDING};

enum { CLIENT_SETTINGS = sizeof client_settings / sizeof *client_settings, PIXEL_SETTINGS = 14 };

// What glPushClientAttrib saves.
typedef struct rtk_gl_client_state {
    struct rtk_gl_client_state *below;
    long mask;
    int settings[CLIENT_SETTINGS];
    rtk_gl_arrays arrays;
} rtk_gl_client_state;

rtk_gl_arrays *rtk_gl_arrays_of(rtk_gl_context *context, uint32_t name) {
    if (!name && context->arrays) return &context->own_arrays;
    rtk_gl_object *object = name ? rtk_gl_object_of(context, 'V', name) : NULL;
    if (object && object->arrays) return object->arrays;
    rtk_gl_arrays *arrays =
        object ? object->arrays = rtk_take(sizeof *arrays) : &context->own_arrays;
    for (uint32_t i = 0; i < RTK_GL_ARRAYS; i++) arrays->formats[i].source = i;
    return arrays;
}

void rtk_gl_arrays_release(rtk_gl_arrays *arrays) {
    for (int i = 0; i < RTK_GL_ARRAYS; i++) rtk_gl_hold(&arrays->sources[i].buffer, NULL);
    rtk_gl_hold(&arrays->elements, NULL);
}

static void bind(rtk_gl_call *it) {
    rtk_gl_command(it);
    it->context->arrays = rtk_gl_arrays_of(it->context, (uint32_t)it->args[0]);
    rtk_gl_set(it->context, GL_VERTEX_ARRAY_BINDING, 0, it->args[0]);
}

// The vertex array that the call changes. `args` is set to the arguments that follow its name.
static rtk_gl_arrays *subject_of(const rtk_gl_call *it, const long **args) {
    bool is_direct = rtk_gl_is_direct(it, 'V');
    *args = it->args + is_direct;
    return is_direct ? rtk_gl_arrays_of(it->context, (uint32_t)it->args[0]) : it->context->arrays;
}

static bool is_generic(long index) {
    return index >= 0 && index < RTK_GL_GENERIC_ARRAYS;
}

static uint32_t value_size(long components, long type) {
    size_t each = rtk_gl_type_size((uint32_t)type);
    if (components == GL_BGRA) components = 4;
    if (components < 1 || components > 4) return 0;
    return each ? (uint32_t)(each * (size_t)components) : sizeof(uint32_t);
}

static void point(rtk_gl_context *context, long index, uint32_t size, long stride, long start) {
    if (index < 0 || index >= RTK_GL_ARRAYS || !size || stride < 0) return;
    context->arrays->formats[index] = (struct rtk_gl_format){size, 0, (uint32_t)index};
    struct rtk_gl_source *source = &context->arrays->sources[index];
    rtk_gl_hold(&source->buffer, rtk_gl_bound_buffer(context, GL_ARRAY_BUFFER));
    source->start = (uintptr_t)start;
    source->stride = stride ? (uint32_t)stride : size;
}

static void point_generic(rtk_gl_call *it) {
    int last = it->plan->count - 1;
    const long *args = it->args;
    rtk_gl_invoke(it);
    const long format[] = {(long)it->plan->digest, args[0], args[1], args[2], last == 5 && args[3]};
    rtk_gl_hash_bytes(format, sizeof format);
    if (is_generic(args[0]))
        point(it->context, args[0], value_size(args[1], args[2]), args[last - 1], args[last]);
}

static long fixed_array(const rtk_gl_context *context, long name) {
    switch (name) {
    case GL_VERTEX_ARRAY: return RTK_GL_VERTICES;
    case GL_NORMAL_ARRAY: return RTK_GL_NORMALS;
    case GL_COLOR_ARRAY: return RTK_GL_COLOURS;
    case GL_SECONDARY_COLOR_ARRAY: return RTK_GL_SECOND_COLOURS;
    case GL_FOG_COORD_ARRAY: return RTK_GL_FOG;
    case GL_INDEX_ARRAY: return RTK_GL_COLOUR_INDICES;
    case GL_EDGE_FLAG_ARRAY: return RTK_GL_EDGE_FLAGS;
    case GL_TEXTURE_COORD_ARRAY:
        return RTK_GL_COORDINATES +
               (long)(uint32_t)(rtk_gl_get(context, GL_CLIENT_ACTIVE_TEXTURE, 0) - GL_TEXTURE0);
    default: return -1;
    }
}

// The variant names the array. An extension's form has a count before the pointer.
static void point_fixed(rtk_gl_call *it) {
    rtk_gl_invoke(it);
    int type_at = rtk_gl_place_of(it->plan, 't');
    long components = type_at == 1 ? it->args[0] : it->variant == GL_NORMAL_ARRAY ? 3 : 1;
    long type = type_at < 0 ? GL_UNSIGNED_BYTE : it->args[type_at];
    const long format[] = {it->variant, components, type};
    rtk_gl_hash_bytes(format, sizeof format);
    point(it->context, fixed_array(it->context, it->variant), value_size(components, type),
          it->args[type_at + 1], it->args[it->plan->count - 1]);
}

static void set_enabled(rtk_gl_arrays *arrays, long index, bool is_enabled) {
    if (index < 0 || index >= RTK_GL_ARRAYS) return;
    arrays->enabled = (arrays->enabled & ~((uint64_t)1 << index)) | (uint64_t)is_enabled << index;
}

static void enable_generic(rtk_gl_call *it) {
    rtk_gl_command(it);
    const long *args;
    rtk_gl_arrays *arrays = subject_of(it, &args);
    if (is_generic(args[0])) set_enabled(arrays, args[0], it->variant);
}

static void enable_fixed(rtk_gl_call *it) {
    rtk_gl_command(it);
    set_enabled(it->context->arrays, fixed_array(it->context, it->args[0]), it->variant);
    rtk_gl_set(it->context, (uint32_t)it->args[0], 0, it->variant);
}

static void interleave(rtk_gl_call *it) {
    // The bytes of coordinates, colour, normal and vertex in each format, from GL_V2F on.
    static const uint8_t layouts[][4] = {
        {0, 0, 0, 8},   {0, 0, 0, 12},   {0, 4, 0, 8},    {0, 4, 0, 12},   {0, 12, 0, 12},
        {0, 0, 12, 12}, {0, 16, 12, 12}, {8, 0, 0, 12},   {16, 0, 0, 16},  {8, 4, 0, 12},
        {8, 12, 0, 12}, {8, 0, 12, 12},  {8, 16, 12, 12}, {16, 16, 12, 16}};
    static const long names[] = {GL_TEXTURE_COORD_ARRAY, GL_COLOR_ARRAY, GL_NORMAL_ARRAY,
                                 GL_VERTEX_ARRAY};
    rtk_gl_command(it);
    size_t format = (size_t)(it->args[0] - GL_V2F);
    if (format >= sizeof layouts / sizeof *layouts) return;
    const uint8_t *sizes = layouts[format];
    long stride = it->args[1] ? it->args[1] : sizes[0] + sizes[1] + sizes[2] + sizes[3];
    for (long i = RTK_GL_SECOND_COLOURS; i <= RTK_GL_EDGE_FLAGS; i++)
        set_enabled(it->context->arrays, i, false);
    for (long i = 0, start = it->args[2]; i < 4; start += sizes[i++]) {
        long index = fixed_array(it->context, names[i]);
        set_enabled(it->context->arrays, index, sizes[i]);
        point(it->context, index, sizes[i], stride, start);
    }
}

static void set_format(rtk_gl_call *it) {
    rtk_gl_command(it);
    const long *args;
    rtk_gl_arrays *arrays = subject_of(it, &args);
    if (!is_generic(args[0])) return;
    arrays->formats[args[0]].size = value_size(args[1], args[2]);
    arrays->formats[args[0]].offset = (uint32_t)it->args[it->plan->count - 1];
}

static void set_source(rtk_gl_call *it) {
    rtk_gl_command(it);
    const long *args;
    rtk_gl_arrays *arrays = subject_of(it, &args);
    if (is_generic(args[0]) && is_generic(args[1]))
        arrays->formats[args[0]].source = (uint32_t)args[1];
}

// With the variant, the index is an attribute's, which then has the source of that number.
static void set_divisor(rtk_gl_call *it) {
    rtk_gl_command(it);
    const long *args;
    rtk_gl_arrays *arrays = subject_of(it, &args);
    if (!is_generic(args[0])) return;
    arrays->sources[args[0]].divisor = (uint32_t)args[1];
    if (it->variant) arrays->formats[args[0]].source = (uint32_t)args[0];
}

static void attach(const rtk_gl_call *it, rtk_gl_arrays *arrays, long index, uint32_t name,
                   long offset, long stride) {
    if (!is_generic(index)) return;
    struct rtk_gl_source *source = &arrays->sources[index];
    rtk_gl_hold(&source->buffer, name ? rtk_gl_object_of(it->context, 'B', name) : NULL);
    source->start = name ? (uintptr_t)offset : 0;
    source->stride = (uint32_t)stride;
}

static void attach_one(rtk_gl_call *it) {
    rtk_gl_invoke(it);
    const long *args;
    rtk_gl_arrays *arrays = subject_of(it, &args);
    attach(it, arrays, args[0], (uint32_t)args[1], args[2], args[3]);
}

static void attach_several(rtk_gl_call *it) {
    rtk_gl_invoke(it);
    const long *args;
    rtk_gl_arrays *arrays = subject_of(it, &args);
    const uint32_t *names = (const uint32_t *)args[2];
    for (long i = 0; i < args[1]; i++)
        attach(it, arrays, args[0] + i, names ? names[i] : 0,
               names ? ((const long *)args[3])[i] : 0, names ? ((const int *)args[4])[i] : 0);
}

static void attach_elements(rtk_gl_call *it) {
    rtk_gl_invoke(it);
    const long *args;
    rtk_gl_arrays *arrays = subject_of(it, &args);
    rtk_gl_hold(&arrays->elements,
                args[0] ? rtk_gl_object_of(it->context, 'B', (uint32_t)args[0]) : NULL);
}

static void push(rtk_gl_call *it) {
    rtk_gl_command(it);
    rtk_gl_context *context = it->context;
    rtk_gl_client_state *saved = rtk_take(sizeof *saved);
    *saved = (rtk_gl_client_state){context->pushed, it->args[0], .arrays = *context->arrays};
    for (int i = 0; i < CLIENT_SETTINGS; i++)
        saved->settings[i] = rtk_gl_get(context, client_settings[i], 0);
    for (int i = 0; i < RTK_GL_ARRAYS; i++)
        if (saved->arrays.sources[i].buffer) saved->arrays.sources[i].buffer->holders++;
    if (saved->arrays.elements) saved->arrays.elements->holders++;
    context->pushed = saved;
}

static void pop(rtk_gl_call *it) {
    rtk_gl_command(it);
    rtk_gl_context *context = it->context;
    rtk_gl_client_state *saved = context->pushed;
    if (!saved) return;
    for (int i = 0; i < CLIENT_SETTINGS; i++)
        if (saved->mask &
            (i < PIXEL_SETTINGS ? GL_CLIENT_PIXEL_STORE_BIT : GL_CLIENT_VERTEX_ARRAY_BIT))
            rtk_gl_set(context, client_settings[i], 0, saved->settings[i]);
    if (saved->mask & GL_CLIENT_VERTEX_ARRAY_BIT) {
        context->arrays =
            rtk_gl_arrays_of(context, (uint32_t)rtk_gl_get(context, GL_VERTEX_ARRAY_BINDING, 0));
        rtk_gl_arrays_release(context->arrays);
        *context->arrays = saved->arrays;
    } else {
        rtk_gl_arrays_release(&saved->arrays);
    }
    context->pushed = saved->below;
    rtk_give(saved, sizeof *saved);
}

// An address on the tape would mean nothing to a rebuilt game.
static void get_pointer(rtk_gl_call *it) {
    const rtk_gl_arrays *arrays = it->context->arrays;
    *(uintptr_t *)it->args[2] = is_generic(it->args[0]) ? arrays->sources[it->args[0]].start : 0;
}

static void guess_attribute(const rtk_gl_call *it, rtk_gl_guess *out) {
    out->kind = RTK_GL_TRACKED;
    if (is_generic(it->args[0]) && it->args[1] == GL_VERTEX_ATTRIB_ARRAY_ENABLED)
        out->values[0] = (double)(it->context->arrays->enabled >> it->args[0] & 1);
}

const rtk_gl_handler rtk_gl_array_handlers[] = {
    {"glBindVertexArray", .serve = bind},
    {"glVertexAttribPointer glVertexAttribIPointer glVertexAttribLPointer", .serve = point_generic},
    {"glVertexPointer glVertexPointerEXT", point_fixed, .variant = GL_VERTEX_ARRAY},
    {"glNormalPointer glNormalPointerEXT", point_fixed, .variant = GL_NORMAL_ARRAY},
    {"glColorPointer glColorPointerEXT", point_fixed, .variant = GL_COLOR_ARRAY},
    {"glTexCoordPointer glTexCoordPointerEXT", point_fixed, .variant = GL_TEXTURE_COORD_ARRAY},
    {"glSecondaryColorPointer", point_fixed, .variant = GL_SECONDARY_COLOR_ARRAY},
    {"glFogCoordPointer", point_fixed, .variant = GL_FOG_COORD_ARRAY},
    {"glIndexPointer", point_fixed, .variant = GL_INDEX_ARRAY},
    {"glEdgeFlagPointer", point_fixed, .variant = GL_EDGE_FLAG_ARRAY},
    {"glEnableVertexAttribArray glEnableVertexArrayAttrib", enable_generic, .variant = true},
    {"glDisableVertexAttribArray glDisableVertexArrayAttrib", enable_generic, .variant = false},
    {"glEnableClientState", enable_fixed, .variant = true},
    {"glDisableClientState", enable_fixed, .variant = false},
    {"glInterleavedArrays", .serve = interleave},
    {"glVertexAttribFormat glVertexAttribIFormat glVertexAttribLFormat glVertexArrayAttribFormat "
     "glVertexArrayAttribIFormat glVertexArrayAttribLFormat",
     .serve = set_format},
    {"glVertexAttribBinding glVertexArrayAttribBinding", .serve = set_source},
    {"glVertexAttribDivisor", set_divisor, .variant = true},
    {"glVertexBindingDivisor glVertexArrayBindingDivisor", .serve = set_divisor},
    {"glBindVertexBuffer glVertexArrayVertexBuffer", .serve = attach_one},
    {"glBindVertexBuffers glVertexArrayVertexBuffers", .serve = attach_several},
    {"glVertexArrayElementBuffer", .serve = attach_elements},
    {"glPushClientAttrib", .serve = push},
    {"glPopClientAttrib", .serve = pop},
    {"glGetVertexAttribPointerv", .serve = get_pointer},
    {"glGetVertexAttribiv", .guess = guess_attribute},
    {0},
};
