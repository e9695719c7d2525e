// inputs.c: which attributes a program reads, and which bytes of its uniform blocks aren't padding.
// The live driver is asked at the program's first draw, and its answer goes on the tape. With no
// answer, the program is taken to read everything that is bound.
#include <string.h>

#include "subject/base/format.h"
#include "subject/base/memory.h"
#include "subject/play/gl/call.h"

#define ALL_ARRAYS (~(uint64_t)0)

// A member of a block, or one column of a matrix: `count` values, `stride` bytes apart.
typedef struct span {
    uint32_t block, binding, offset, size, stride, count;
} span;

typedef struct rtk_gl_inputs {
    bool has_arrays, has_spans, are_spans_known;
    uint64_t arrays;
    span *spans;
    uint32_t count, capacity;
} rtk_gl_inputs;

void rtk_gl_inputs_forget(rtk_gl_program *program) {
    if (!program->inputs) return;
    rtk_give(program->inputs->spans, program->inputs->capacity * sizeof(span));
    *program->inputs = (rtk_gl_inputs){0};
}

// NULL unless a linked program is in use.
static rtk_gl_inputs *inputs_in_use(const rtk_gl_call *it) {
    rtk_gl_program *program = it->context->program ? &it->context->program->program : NULL;
    if (!program || !program->content) return NULL;
    if (!program->inputs) program->inputs = rtk_take(sizeof *program->inputs);
    return program->inputs;
}

static rtk_source *source_of(const rtk_gl_call *it, const char *what) {
    char name[RTK_MAX_NAME];
    rtk_format(name, sizeof name, "GL %s %lx", what, it->context->program->program.content);
    return rtk_source_named(name);
}

// Outside a play there is no tape to agree with, and the hash mustn't depend on having a driver.
static bool asks_driver(const rtk_gl_call *it) {
    return rtk_run.is_live && it->context->is_real;
}

typedef struct shape {
    uint32_t columns, rows, each;
} shape;

static shape shape_of(uint32_t type) {
    static const struct {
        uint32_t first, each;
    } vectors[] = {{GL_FLOAT_VEC2, 4},
                   {GL_INT_VEC2, 4},
                   {GL_BOOL_VEC2, 4},
                   {GL_UNSIGNED_INT_VEC2, 4},
                   {GL_DOUBLE_VEC2, 8}};
    static const uint8_t oblong[][2] = {{2, 3}, {2, 4}, {3, 2}, {3, 4}, {4, 2}, {4, 3}};
    for (size_t i = 0; i < sizeof vectors / sizeof *vectors; i++)
        if (type - vectors[i].first < 3)
            return (shape){1, 2 + type - vectors[i].first, vectors[i].each};
    if (type - GL_FLOAT_MAT2 < 3)
        return (shape){2 + type - GL_FLOAT_MAT2, 2 + type - GL_FLOAT_MAT2, 4};
    if (type - GL_DOUBLE_MAT2 < 3)
        return (shape){2 + type - GL_DOUBLE_MAT2, 2 + type - GL_DOUBLE_MAT2, 8};
    if (type - GL_FLOAT_MAT2x3 < 6)
        return (shape){oblong[type - GL_FLOAT_MAT2x3][0], oblong[type - GL_FLOAT_MAT2x3][1], 4};
    if (type - GL_DOUBLE_MAT2x3 < 6)
        return (shape){oblong[type - GL_DOUBLE_MAT2x3][0], oblong[type - GL_DOUBLE_MAT2x3][1], 8};
    return (shape){1, 1, type == GL_DOUBLE ? 8 : 4};
}

static uint64_t ask_arrays(const rtk_gl_call *it) {
    long program = it->context->program->real;
    int count = 0;
    RTK_GL_DO(it->device, glGetProgramiv, program, GL_ACTIVE_ATTRIBUTES, &count);
    uint64_t arrays = 0;
    for (int i = 0; i < count; i++) {
        char name[RTK_MAX_NAME] = "";
        uint32_t size = 0, type = 0;
        RTK_GL_DO(it->device, glGetActiveAttrib, program, i, sizeof name, NULL, &size, &type, name);
        int location = (int)RTK_GL_DO(it->device, glGetAttribLocation, program, name);
        if (location < 0 && !strstr(name, "ID")) return ALL_ARRAYS; // One of the fixed pipeline's.
        for (uint32_t at = 0; location >= 0 && at < size * shape_of(type).columns; at++)
            arrays |= (uint64_t)1 << (location + at) % RTK_GL_GENERIC_ARRAYS;
    }
    // A program with no vertex shader leaves that stage to the fixed pipeline.
    return count ? arrays : ALL_ARRAYS;
}

uint64_t rtk_gl_inputs_arrays(const rtk_gl_call *it) {
    rtk_gl_inputs *inputs = inputs_in_use(it);
    if (!inputs) return ALL_ARRAYS;
    if (inputs->has_arrays) return inputs->arrays;
    inputs->has_arrays = true;
    inputs->arrays = asks_driver(it) ? ask_arrays(it) : ALL_ARRAYS;
    rtk_tape_value(source_of(it, "attributes"), &inputs->arrays, sizeof inputs->arrays);
    return inputs->arrays;
}

static uint32_t ask_uniform(const rtk_gl_call *it, uint32_t index, uint32_t name) {
    uint32_t value = 0;
    RTK_GL_DO(it->device, glGetActiveUniformsiv, it->context->program->real, 1, &index, name,
              &value);
    return value;
}

static void add_span(rtk_gl_inputs *inputs, span it) {
    RTK_RESERVE(inputs->spans, inputs->capacity, inputs->count);
    inputs->spans[inputs->count++] = it;
}

static void ask_spans(const rtk_gl_call *it, rtk_gl_inputs *inputs) {
    long program = it->context->program->real;
    uint32_t count = 0;
    RTK_GL_DO(it->device, glGetProgramiv, program, GL_ACTIVE_UNIFORMS, &count);
    for (uint32_t i = 0; i < count; i++) {
        span member = {.block = ask_uniform(it, i, GL_UNIFORM_BLOCK_INDEX)};
        if ((int)member.block < 0) continue;
        RTK_GL_DO(it->device, glGetActiveUniformBlockiv, program, member.block,
                  GL_UNIFORM_BLOCK_BINDING, &member.binding);
        shape form = shape_of(ask_uniform(it, i, GL_UNIFORM_TYPE));
        if (form.columns > 1 && ask_uniform(it, i, GL_UNIFORM_IS_ROW_MAJOR))
            form = (shape){form.rows, form.columns, form.each};
        member.offset = ask_uniform(it, i, GL_UNIFORM_OFFSET);
        member.size = form.rows * form.each;
        member.stride = ask_uniform(it, i, GL_UNIFORM_ARRAY_STRIDE);
        member.count = ask_uniform(it, i, GL_UNIFORM_SIZE);
        for (uint32_t column = 0; column < form.columns; column++) {
            add_span(inputs, member);
            member.offset += ask_uniform(it, i, GL_UNIFORM_MATRIX_STRIDE);
        }
    }
}

static void find_spans(const rtk_gl_call *it, rtk_gl_inputs *inputs) {
    rtk_source *source = source_of(it, "uniform blocks");
    rtk_tape_turn(source);
    if (asks_driver(it)) ask_spans(it, inputs);
    rtk_tape_note(source, inputs->spans, inputs->count * sizeof(span));
    const rtk_tape_entry *entry = rtk_tape_state(source);
    for (size_t i = 0; entry && i < entry->size / sizeof(span); i++)
        add_span(inputs, ((const span *)rtk_entry_bytes(entry))[i]);
    inputs->has_spans = true;
    inputs->are_spans_known = entry || asks_driver(it);
}

// With a `size` of 0, all that is bound.
static void hash_bound(rtk_gl_context *context, uint32_t binding, size_t offset, size_t size) {
    uint32_t part = RTK_GL_INDEXED + binding;
    rtk_gl_object *object =
        rtk_gl_find(context, 'B', (uint32_t)rtk_gl_get(context, GL_UNIFORM_BUFFER_BINDING, part));
    if (!object) return;
    offset += (uint32_t)rtk_gl_get(context, GL_UNIFORM_BUFFER_START, part);
    if (!size) size = (uint32_t)rtk_gl_get(context, GL_UNIFORM_BUFFER_SIZE, part);
    if (!size) size = object->buffer.size;
    rtk_gl_hash_bytes(rtk_gl_buffer_read(object, offset, size), size);
}

void rtk_gl_inputs_hash_uniforms(const rtk_gl_call *it) {
    rtk_gl_context *context = it->context;
    if (!context->uniform_bindings) return; // The driver may not even know of blocks.
    rtk_gl_inputs *inputs = inputs_in_use(it);
    if (inputs && !inputs->has_spans) find_spans(it, inputs);
    if (!inputs || !inputs->are_spans_known) {
        for (uint32_t i = 0; i < context->uniform_bindings; i++) hash_bound(context, i, 0, 0);
        return;
    }
    for (const span *at = inputs->spans; at < inputs->spans + inputs->count; at++) {
        uint32_t binding = rtk_gl_block_binding(&context->program->program, at->block, at->binding);
        enum { LONGEST_ARRAY = 1 << 16 };
        for (size_t i = 0; i < at->count && i < LONGEST_ARRAY; i++)
            hash_bound(context, binding, at->offset + i * at->stride, at->size);
    }
}
