// draws.c: hashes the vertices that a draw reads: the value of each attribute, for each index in
// turn. So neither padding, nor where the values lie, nor a buffer's unused part is in the hash.
#include <string.h>

#include "subject/base/digest.h"
#include "subject/base/memory.h"
#include "subject/play/frames.h"
#include "subject/play/gl/call.h"

enum { MOST_REMEMBERED = 1 << 16, CHUNK = 4096, LOWEST_ADDRESS = 1 << 16 };

typedef struct draw {
    long first, count; // `first` is added to each index.
    long instances, first_instance;
    long index_size; // 0 if the vertices are taken in order.
    uintptr_t indices;
    long restart; // The index that stands for no vertex, or -1.
} draw;

// The draw's indices, and the least and greatest vertex that they name.
typedef struct selection {
    const draw *draw;
    const uint8_t *indices;
    long least, greatest;
} selection;

// -1 at a restart.
static inline long vertex_at(const selection *it, long at) {
    long size = it->draw->index_size, index = at;
    if (size == 1) index = it->indices[at];
    if (size == 2) index = it->indices[2 * at] | it->indices[2 * at + 1] << 8;
    if (size == 4) {
        uint32_t word;
        memcpy(&word, it->indices + 4 * at, sizeof word);
        index = word;
    }
    return index == it->draw->restart ? -1 : index + it->draw->first;
}

static bool select_vertices(const rtk_gl_arrays *arrays, const draw *it, selection *out) {
    *out = (selection){it, (const uint8_t *)it->indices, it->first, it->first + it->count - 1};
    if (!it->index_size) return it->first >= 0;
    if (arrays->elements)
        out->indices =
            rtk_gl_buffer_read(arrays->elements, it->indices, (size_t)(it->count * it->index_size));
    if (!out->indices) return false;
    out->least = INT64_MAX;
    out->greatest = -1;
    for (long at = 0; at < it->count; at++) {
        long vertex = vertex_at(out, at);
        if (vertex >= 0 && vertex < out->least) out->least = vertex;
        if (vertex > out->greatest) out->greatest = vertex;
    }
    return out->greatest >= 0;
}

static uint64_t digest_values(uint64_t digest, const selection *chosen, const uint8_t *least,
                              size_t stride, size_t size) {
    uint8_t chunk[CHUNK];
    size_t used = 0;
    for (long at = 0; at < chosen->draw->count; at++) {
        long vertex = vertex_at(chosen, at);
        if (vertex < 0)
            memset(chunk + used, 0xff, size);
        else
            memcpy(chunk + used, least + (size_t)(vertex - chosen->least) * stride, size);
        used += size;
        if (used + size <= sizeof chunk) continue;
        digest = rtk_digest(digest, chunk, used);
        used = 0;
    }
    return rtk_digest(digest, chunk, used);
}

static uint64_t digest_array(uint64_t digest, const rtk_gl_arrays *arrays, int index,
                             selection chosen) {
    const struct rtk_gl_format *format = &arrays->formats[index];
    const struct rtk_gl_source *source = &arrays->sources[format->source];
    draw instances = {.first = chosen.draw->first_instance, .restart = -1};
    if (source->divisor) {
        instances.count = (chosen.draw->instances - 1) / source->divisor + 1;
        chosen =
            (selection){&instances, NULL, instances.first, instances.first + instances.count - 1};
    }
    uintptr_t start = source->start + format->offset + (size_t)chosen.least * source->stride;
    size_t span = (size_t)(chosen.greatest - chosen.least) * source->stride + format->size;
    const uint8_t *least = source->buffer  ? rtk_gl_buffer_read(source->buffer, start, span)
                           : source->start ? (const uint8_t *)start
                                           : NULL;
    // A draw that runs past a buffer's end still shows the rest.
    if (!least && source->buffer) rtk_gl_buffer_make_opaque(source->buffer);
    if (!least || !format->size) return digest;
    if (!rtk_frames_hash_pictures()) {
        rtk_gl_hash_bytes(least, span);
        return 1;
    }
    return digest_values(digest, &chosen, least, source->stride, format->size);
}

#define EACH_ARRAY(index, mask)                        \
    for (int(index) = 0; (mask) >> (index); (index)++) \
        if ((mask) >> (index)&1)

// A game may leave an array enabled that points nowhere, if nothing reads it.
static uint64_t arrays_in_use(const rtk_gl_call *it) {
    const rtk_gl_context *context = it->context;
    uint64_t used = context->arrays->enabled & rtk_gl_inputs_arrays(it);
    // It may not be known what the shader reads. This is an offset that was meant for a buffer.
    EACH_ARRAY(index, context->program ? context->arrays->enabled : 0) {
        const struct rtk_gl_source *source =
            &context->arrays->sources[context->arrays->formats[index].source];
        if (!source->buffer && source->start < LOWEST_ADDRESS) used &= ~((uint64_t)1 << index);
    }
    if (context->program || context->has_hidden_state) return used;
    static const uint32_t kinds[] = {GL_TEXTURE_2D, GL_TEXTURE_1D, GL_TEXTURE_3D,
                                     GL_TEXTURE_CUBE_MAP, GL_TEXTURE_RECTANGLE};
    for (uint32_t unit = 0; used >> (RTK_GL_COORDINATES + unit); unit++) {
        bool is_textured = rtk_gl_get(context, GL_VERTEX_PROGRAM_ARB, 0) ||
                           rtk_gl_get(context, GL_FRAGMENT_PROGRAM_ARB, 0);
        for (size_t i = 0; !is_textured && i < sizeof kinds / sizeof *kinds; i++)
            is_textured = rtk_gl_get(context, kinds[i], RTK_GL_INDEXED + unit);
        if (!is_textured) used &= ~((uint64_t)1 << (RTK_GL_COORDINATES + unit));
    }
    return used;
}

// Most draws repeat an earlier one, from buffers that haven't changed. 0 if this one can't be known
// so.
static uint64_t key_of(const rtk_gl_arrays *arrays, uint64_t used, const draw *it) {
    uint64_t key = rtk_digest(used, it, sizeof *it);
    if (it->index_size) {
        if (!arrays->elements || rtk_gl_buffer_is_open(arrays->elements)) return 0;
        key = rtk_digest(key, &arrays->elements->buffer.version, sizeof(uint64_t));
    }
    EACH_ARRAY(index, used) {
        const struct rtk_gl_format *format = &arrays->formats[index];
        const struct rtk_gl_source *source = &arrays->sources[format->source];
        if (!source->buffer || rtk_gl_buffer_is_open(source->buffer)) return 0;
        const uint64_t parts[] = {source->buffer->buffer.version, source->start + format->offset,
                                  source->stride, source->divisor, format->size};
        key = rtk_digest(key, parts, sizeof parts);
    }
    return key;
}

static long restart_index(const rtk_gl_context *context, long index_size) {
    if (!index_size) return -1;
    if (rtk_gl_get(context, GL_PRIMITIVE_RESTART_FIXED_INDEX, 0)) return (1L << 8 * index_size) - 1;
    if (!rtk_gl_get(context, GL_PRIMITIVE_RESTART, 0)) return -1;
    return (uint32_t)rtk_gl_get(context, GL_PRIMITIVE_RESTART_INDEX, 0);
}

static void look_at(const rtk_gl_call *it, draw what) {
    static rtk_map remembered;
    if (what.count <= 0 || what.instances <= 0) return;
    const rtk_gl_arrays *arrays = it->context->arrays;
    what.restart = restart_index(it->context, what.index_size);
    uint64_t used = arrays_in_use(it), key = key_of(arrays, used, &what);
    uint64_t digest = key ? rtk_map_get(&remembered, key) : 0;
    selection chosen;
    if (!digest && select_vertices(arrays, &what, &chosen)) {
        EACH_ARRAY(index, used) digest = digest_array(digest, arrays, index, chosen);
        // With no arrays, a shader makes the vertices from their indices.
        if (!digest && what.index_size)
            digest = rtk_digest(0, chosen.indices, (size_t)(what.count * what.index_size));
        if (remembered.count >= MOST_REMEMBERED) rtk_map_clear(&remembered);
        if (key) *rtk_map_at(&remembered, key) = digest;
    }
    const long parts[] = {(long)digest, what.count, what.first, what.instances,
                          what.first_instance};
    rtk_gl_hash_bytes(parts, sizeof parts);
}

// For anything that runs shaders.
static void run_shaders(rtk_gl_call *it) {
    rtk_gl_buffers_catch_up();
    rtk_gl_inputs_hash_uniforms(it);
    const long parts[] = {(long)it->plan->digest, it->args[0]};
    if (it->variant)
        rtk_gl_hash_bytes(parts, sizeof parts);
    else
        rtk_gl_hash(it);
    rtk_gl_invoke(it);
}

static long argument_or(const rtk_gl_call *it, int index, long otherwise) {
    return index < it->plan->count ? it->args[index] : otherwise;
}

static void draw_arrays(rtk_gl_call *it) {
    look_at(it, (draw){it->args[1], it->args[2], argument_or(it, 3, 1), argument_or(it, 4, 0),
                       .index_size = 0});
    run_shaders(it);
}

// Which of these follow the indices, in this order. The variant is never 0 for a draw whose
// arguments look_at hashes.
enum { PLAIN = 1, INSTANCES = 2, BASE_VERTEX = 4, BASE_INSTANCE = 8 };

static void draw_elements(rtk_gl_call *it) {
    int at = rtk_gl_place_of(it->plan, 't');
    draw what = {.count = it->args[at - 1],
                 .index_size = (long)rtk_gl_type_size((uint32_t)it->args[at]),
                 .indices = (uintptr_t)it->args[at + 1]};
    const long *rest = it->args + at + 2;
    what.instances = it->variant & INSTANCES ? *rest++ : 1;
    what.first = it->variant & BASE_VERTEX ? *rest++ : 0;
    what.first_instance = it->variant & BASE_INSTANCE ? *rest : 0;
    if (what.index_size && what.index_size <= 4) look_at(it, what);
    run_shaders(it);
}

static void draw_several_arrays(rtk_gl_call *it) {
    const int *firsts = (const int *)it->args[1], *counts = (const int *)it->args[2];
    for (long i = 0; i < it->args[3]; i++)
        look_at(it, (draw){firsts[i], counts[i], .instances = 1});
    run_shaders(it);
}

static void draw_several_elements(rtk_gl_call *it) {
    const int *counts = (const int *)it->args[1], *bases = (const int *)argument_or(it, 5, 0);
    long size = (long)rtk_gl_type_size((uint32_t)it->args[2]);
    for (long i = 0; size && size <= 4 && i < it->args[4]; i++)
        look_at(it, (draw){bases ? bases[i] : 0, counts[i], 1, 0, size,
                           .indices = ((const uintptr_t *)it->args[3])[i]});
    run_shaders(it);
}

static void draw_one_vertex(rtk_gl_call *it) {
    look_at(it, (draw){it->args[0], 1, .instances = 1});
    rtk_gl_invoke(it);
}

// What it draws is in a buffer, which a shader may have written.
static void draw_indirectly(rtk_gl_call *it) {
    rtk_gl_arrays *arrays = it->context->arrays;
    EACH_ARRAY(index, arrays->enabled)
    rtk_gl_buffer_make_opaque(arrays->sources[arrays->formats[index].source].buffer);
    rtk_gl_buffer_make_opaque(arrays->elements);
    for (int i = 0; i < it->plan->count; i++) {
        if (it->plan->parameters[i].way != '?') continue;
        if (!rtk_gl_bound_buffer(it->context, GL_DRAW_INDIRECT_BUFFER))
            rtk_refuse_call(it->plan->name,
                            "retake follows that only with its commands in a buffer");
        rtk_gl_hash_bytes(&it->args[i], sizeof it->args[i]);
    }
    run_shaders(it);
}

const rtk_gl_handler rtk_gl_draw_handlers[] = {
    {"glDrawArrays glDrawArraysInstanced glDrawArraysInstancedBaseInstance", draw_arrays,
     .variant = PLAIN},
    {"glDrawElements glDrawRangeElements", draw_elements, .variant = PLAIN},
    {"glDrawElementsInstanced", draw_elements, .variant = INSTANCES},
    {"glDrawElementsBaseVertex glDrawRangeElementsBaseVertex", draw_elements,
     .variant = BASE_VERTEX},
    {"glDrawElementsInstancedBaseVertex", draw_elements, .variant = INSTANCES | BASE_VERTEX},
    {"glDrawElementsInstancedBaseInstance", draw_elements, .variant = INSTANCES | BASE_INSTANCE},
    {"glDrawElementsInstancedBaseVertexBaseInstance", draw_elements,
     .variant = INSTANCES | BASE_VERTEX | BASE_INSTANCE},
    {"glMultiDrawArrays", draw_several_arrays, .variant = PLAIN},
    {"glMultiDrawElements glMultiDrawElementsBaseVertex", draw_several_elements, .variant = PLAIN},
    {"glArrayElement", .serve = draw_one_vertex},
    {"glDrawArraysIndirect glDrawElementsIndirect glMultiDrawArraysIndirect "
     "glMultiDrawElementsIndirect glMultiDrawArraysIndirectCount glMultiDrawElementsIndirectCount "
     "glDrawTransformFeedback glDrawTransformFeedbackInstanced",
     .serve = draw_indirectly},
    {"glBegin glDispatchCompute glDispatchComputeIndirect", .serve = run_shaders},
    {0},
};
