// buffers.c: keeps a copy of each buffer. A buffer's bytes join the picture when a draw reads them,
// since only then is it known which of them are padding.
//
// A game that maps a buffer gets a block of its own heap, whose address is the same in a replay.
// What it writes there goes to the copy, and to the driver's mapping.
#include <string.h>

#include "subject/base/memory.h"
#include "subject/model/heap.h"
#include "subject/play/gl/call.h"

enum { MAPPING_ALIGNMENT = 64 };

#define LARGEST_BUFFER RTK_GB(2)

static struct {
    rtk_gl_object **items;
    uint32_t count, capacity;
} open_buffers;

static const uint32_t targets[] = {
    GL_ARRAY_BUFFER,          GL_PIXEL_PACK_BUFFER,    GL_PIXEL_UNPACK_BUFFER, GL_UNIFORM_BUFFER,
    GL_SHADER_STORAGE_BUFFER, GL_DRAW_INDIRECT_BUFFER, GL_QUERY_BUFFER};

rtk_gl_object *rtk_gl_bound_buffer(rtk_gl_context *context, uint32_t target) {
    if (target == GL_ELEMENT_ARRAY_BUFFER) return context->arrays->elements;
    uint32_t name = (uint32_t)rtk_gl_get(context, rtk_gl_binding_of(target), 0);
    return name ? rtk_gl_find(context, 'B', name) : NULL;
}

void rtk_gl_buffer_unbind(rtk_gl_context *context, rtk_gl_object *object) {
    for (size_t i = 0; i < sizeof targets / sizeof *targets; i++)
        if (rtk_gl_bound_buffer(context, targets[i]) == object)
            rtk_gl_set(context, rtk_gl_binding_of(targets[i]), 0, 0);
    if (context->arrays->elements == object) rtk_gl_hold(&context->arrays->elements, NULL);
}

// That of the argument at `index`, which is a buffer's name or a target.
static rtk_gl_object *buffer_at(const rtk_gl_call *it, int index) {
    uint32_t value = (uint32_t)it->args[index];
    if (it->plan->parameters[index].letter != 'B') return rtk_gl_bound_buffer(it->context, value);
    return value ? rtk_gl_object_of(it->context, 'B', value) : NULL;
}

static bool has_range(const rtk_gl_object *object, size_t offset, size_t size) {
    return object && offset <= object->buffer.size && size <= object->buffer.size - offset;
}

static void store(rtk_gl_buffer *buffer, size_t offset, const void *bytes, size_t size) {
    static uint64_t versions;
    buffer->version = ++versions;
    if (!bytes || !size) return;
    memmove(buffer->bytes + offset, bytes, size);
    if (!buffer->is_opaque) return;
    rtk_gl_hash_bytes(&offset, sizeof offset);
    rtk_gl_hash_bytes(buffer->bytes + offset, size);
}

// Takes a part of the mapping, counted from the buffer's start.
static void take_written(rtk_gl_buffer *buffer, size_t offset, size_t size) {
    size_t start = buffer->mapping.offset, end = start + buffer->mapping.size;
    if (offset + size < end) end = offset + size;
    if (offset < start) offset = start;
    if (offset >= end || !(buffer->mapping.access & GL_MAP_WRITE_BIT)) return;
    size = end - offset;
    const uint8_t *written = buffer->mapping.block + (offset - start),
                  *old = buffer->bytes + offset;
    bool is_fresh =
        buffer->mapping.access & (GL_MAP_INVALIDATE_BUFFER_BIT | GL_MAP_INVALIDATE_RANGE_BIT);
    uint8_t *real = buffer->mapping.real ? buffer->mapping.real + (offset - start) : NULL;
    if (real && buffer->is_written_by_gl && !is_fresh) {
        // The copy doesn't have what GL wrote, which must stay where the game wrote nothing.
        for (size_t i = 0; i < size; i++)
            if (written[i] != old[i]) real[i] = written[i];
    } else if (real) {
        memcpy(real, written, size);
    }
    if (memcmp(written, old, size) != 0) store(buffer, offset, written, size);
}

static bool flushes_itself(const rtk_gl_object *object) {
    return rtk_gl_buffer_is_open(object) &&
           !(object->buffer.mapping.access & GL_MAP_FLUSH_EXPLICIT_BIT);
}

const uint8_t *rtk_gl_buffer_read(rtk_gl_object *object, size_t offset, size_t size) {
    if (!has_range(object, offset, size) || !object->buffer.bytes) return NULL;
    if (flushes_itself(object)) take_written(&object->buffer, offset, size);
    return object->buffer.bytes + offset;
}

void rtk_gl_buffer_make_opaque(rtk_gl_object *object) {
    if (!object || object->buffer.is_opaque) return;
    object->buffer.is_opaque = true;
    rtk_gl_hash_bytes(object->buffer.bytes, object->buffer.size);
}

void rtk_gl_buffers_catch_up(void) {
    for (uint32_t i = 0; i < open_buffers.count; i++) {
        rtk_gl_object *object = open_buffers.items[i];
        if (object->buffer.is_opaque) rtk_gl_buffer_read(object, 0, object->buffer.size);
    }
}

void rtk_gl_buffer_release(rtk_gl_object *object) {
    rtk_gl_buffer *buffer = &object->buffer;
    for (uint32_t i = 0; i < open_buffers.count; i++)
        if (open_buffers.items[i] == object)
            open_buffers.items[i] = open_buffers.items[--open_buffers.count];
    if (buffer->mapping.block) rtk_free(buffer->mapping.block, 0);
    memset(&buffer->mapping, 0, sizeof buffer->mapping);
}

static void note_use(rtk_gl_object *object, long target) {
    if (!object) return;
    bool is_shared_with_shaders = target == GL_SHADER_STORAGE_BUFFER ||
                                  target == GL_TEXTURE_BUFFER || target == GL_ATOMIC_COUNTER_BUFFER;
    if (is_shared_with_shaders || target == GL_DRAW_INDIRECT_BUFFER ||
        target == GL_DISPATCH_INDIRECT_BUFFER || target == GL_PARAMETER_BUFFER)
        rtk_gl_buffer_make_opaque(object);
    if (is_shared_with_shaders || target == GL_PIXEL_PACK_BUFFER ||
        target == GL_TRANSFORM_FEEDBACK_BUFFER || target == GL_QUERY_BUFFER)
        object->buffer.is_written_by_gl = true;
}

static void set_binding(rtk_gl_context *context, long target, rtk_gl_object *object) {
    if (target == GL_ELEMENT_ARRAY_BUFFER)
        rtk_gl_hold(&context->arrays->elements, object);
    else
        rtk_gl_set(context, rtk_gl_binding_of((uint32_t)target), 0, object ? object->name : 0);
    note_use(object, target);
}

static void bind(rtk_gl_call *it) {
    rtk_gl_invoke(it);
    set_binding(it->context, it->args[0], buffer_at(it, 1));
}

static void set_indexed(const rtk_gl_call *it, uint32_t index, uint32_t name, long offset,
                        long size) {
    rtk_gl_context *context = it->context;
    note_use(name ? rtk_gl_object_of(context, 'B', name) : NULL, it->args[0]);
    enum { MOST_BINDINGS = 1024 };
    if (it->args[0] != GL_UNIFORM_BUFFER || index >= MOST_BINDINGS) return;
    rtk_gl_set(context, GL_UNIFORM_BUFFER_BINDING, RTK_GL_INDEXED + index, name);
    rtk_gl_set(context, GL_UNIFORM_BUFFER_START, RTK_GL_INDEXED + index, offset);
    rtk_gl_set(context, GL_UNIFORM_BUFFER_SIZE, RTK_GL_INDEXED + index, size);
    if (name && index >= context->uniform_bindings) context->uniform_bindings = index + 1;
}

// Where a uniform block lies depends on the driver's alignment, and a draw hashes its values.
static void bind_indexed(rtk_gl_call *it) {
    (it->args[0] == GL_UNIFORM_BUFFER ? rtk_gl_invoke : rtk_gl_command)(it);
    bool has_sizes = it->plan->count > 3;
    set_binding(it->context, it->args[0], buffer_at(it, 2));
    set_indexed(it, (uint32_t)it->args[1], (uint32_t)it->args[2], has_sizes ? it->args[3] : 0,
                has_sizes ? it->args[4] : 0);
}

static void bind_several(rtk_gl_call *it) {
    (it->args[0] == GL_UNIFORM_BUFFER ? rtk_gl_invoke : rtk_gl_command)(it);
    const uint32_t *names = (const uint32_t *)it->args[3];
    bool has_sizes = names && it->plan->count > 4;
    for (long i = 0; i < it->args[2]; i++)
        set_indexed(it, (uint32_t)(it->args[1] + i), names ? names[i] : 0,
                    has_sizes ? ((const long *)it->args[4])[i] : 0,
                    has_sizes ? ((const long *)it->args[5])[i] : 0);
}

static void attach_to_texture(rtk_gl_call *it) {
    rtk_gl_command(it);
    note_use(buffer_at(it, 2), GL_TEXTURE_BUFFER);
}

static void set_data(rtk_gl_call *it) {
    rtk_gl_invoke(it);
    rtk_gl_object *object = buffer_at(it, 0);
    size_t size = (size_t)it->args[1];
    if (!object || size > LARGEST_BUFFER) return;
    rtk_gl_buffer *buffer = &object->buffer;
    rtk_gl_buffer_release(object);
    if (size != buffer->size) {
        rtk_give(buffer->bytes, buffer->size);
        buffer->bytes = size ? rtk_take(size) : NULL;
        buffer->size = size;
    }
    store(buffer, 0, (const void *)it->args[2], size);
}

// The game's view of a buffer that stays mapped has what calls put there too.
static void change(rtk_gl_object *object, size_t offset, const void *bytes, size_t size) {
    if (!bytes || !has_range(object, offset, size)) return;
    rtk_gl_buffer *buffer = &object->buffer;
    store(buffer, offset, bytes, size);
    size_t start = buffer->mapping.offset, end = start + buffer->mapping.size;
    size_t from = offset > start ? offset : start, to = offset + size < end ? offset + size : end;
    if (from < to) memcpy(buffer->mapping.block + (from - start), buffer->bytes + from, to - from);
}

static void set_part(rtk_gl_call *it) {
    rtk_gl_invoke(it);
    change(buffer_at(it, 0), (size_t)it->args[1], (const void *)it->args[3], (size_t)it->args[2]);
}

static void copy_part(rtk_gl_call *it) {
    rtk_gl_object *from = buffer_at(it, 0), *to = buffer_at(it, 1);
    const uint8_t *bytes = rtk_gl_buffer_read(from, (size_t)it->args[2], (size_t)it->args[4]);
    rtk_gl_invoke(it);
    change(to, (size_t)it->args[3], bytes, (size_t)it->args[4]);
    if (from && to) to->buffer.is_written_by_gl |= from->buffer.is_written_by_gl;
}

static void clear(rtk_gl_call *it) {
    rtk_gl_command(it);
    note_use(buffer_at(it, 0), GL_TRANSFORM_FEEDBACK_BUFFER);
}

// Brings a part of the copy up to date with what GL has written. `real` is the driver's, if any.
static void read_back(rtk_gl_call *it, rtk_gl_buffer *buffer, size_t offset, size_t size,
                      const uint8_t *real) {
    if (!buffer->is_written_by_gl) return;
    rtk_source *source = RTK_SOURCE("GL buffer");
    rtk_tape_turn(source);
    if (it->context->is_real) rtk_tape_note(source, real, real ? size : 0);
    const rtk_tape_entry *entry = it->context->is_real ? NULL : rtk_tape_state(source);
    if (entry && entry->size == size) real = rtk_entry_bytes(entry);
    if (!real && !entry) rtk_gl_require_driver(it);
    // What a driver computed is no part of the picture's hash, but what the game makes of it is.
    bool is_opaque = buffer->is_opaque;
    buffer->is_opaque = false;
    store(buffer, offset, real, size);
    buffer->is_opaque = is_opaque;
}

static void get_part(rtk_gl_call *it) {
    rtk_gl_object *object = buffer_at(it, 0);
    size_t offset = (size_t)it->args[1], size = (size_t)it->args[2];
    const uint8_t *bytes = rtk_gl_buffer_read(object, offset, size);
    rtk_gl_invoke(it);
    if (!bytes) return;
    uint8_t *out = (uint8_t *)it->args[3];
    read_back(it, &object->buffer, offset, size, rtk_gl_is_drawn(it->context) ? out : NULL);
    memcpy(out, bytes, size);
}

static void map(rtk_gl_call *it) {
    rtk_gl_object *object = buffer_at(it, 0);
    rtk_gl_invoke(it);
    uint8_t *real = (uint8_t *)it->device->result.low;
    it->device->result.low = 0;
    if (!object || object->buffer.mapping.block) return;
    rtk_gl_buffer *buffer = &object->buffer;
    bool is_whole = it->plan->count == 2;
    size_t offset = is_whole ? 0 : (size_t)it->args[1],
           size = is_whole ? buffer->size : (size_t)it->args[2];
    uint32_t access = (uint32_t)it->args[it->plan->count - 1];
    if (is_whole)
        access = (access != GL_WRITE_ONLY ? GL_MAP_READ_BIT : 0) |
                 (access != GL_READ_ONLY ? GL_MAP_WRITE_BIT : 0);
    rtk_source *failures = RTK_SOURCE("GL mapping failed");
    rtk_tape_turn(failures);
    if (it->context->is_real && !real) rtk_tape_add(failures, NULL, 0);
    if (it->context->is_real ? !real : rtk_tape_take(failures) != NULL) return;
    if (!size || !has_range(object, offset, size)) return;

    if (access & GL_MAP_READ_BIT) read_back(it, buffer, offset, size, real);
    uint8_t *block = rtk_allocate(size, MAPPING_ALIGNMENT, 0);
    if (!block) return;
    memcpy(block, buffer->bytes + offset, size);
    buffer->mapping = (__typeof__(buffer->mapping)){block, real, offset, size, access};
    it->device->result.low = (long)block;
    if (!rtk_gl_buffer_is_open(object)) return;
    RTK_RESERVE(open_buffers.items, open_buffers.capacity, open_buffers.count);
    open_buffers.items[open_buffers.count++] = object;
}

static void flush(rtk_gl_call *it) {
    rtk_gl_object *object = buffer_at(it, 0);
    if (object && object->buffer.mapping.block && it->args[1] >= 0 && it->args[2] >= 0)
        take_written(&object->buffer, object->buffer.mapping.offset + (size_t)it->args[1],
                     (size_t)it->args[2]);
    rtk_gl_invoke(it);
}

static void unmap(rtk_gl_call *it) {
    rtk_gl_object *object = buffer_at(it, 0);
    bool is_mapped = object && object->buffer.mapping.block;
    if (is_mapped && !(object->buffer.mapping.access & GL_MAP_FLUSH_EXPLICIT_BIT))
        take_written(&object->buffer, 0, object->buffer.size);
    rtk_gl_invoke(it);
    if (is_mapped) rtk_gl_buffer_release(object);
    it->device->result.low = is_mapped;
}

void rtk_gl_wait(rtk_gl_call *it) {
    (it->plan->how == 'q' ? rtk_gl_query : rtk_gl_invoke)(it);
    for (uint32_t i = 0; i < open_buffers.count; i++) {
        rtk_gl_buffer *buffer = &open_buffers.items[i]->buffer;
        if (!buffer->is_written_by_gl || !(buffer->mapping.access & GL_MAP_READ_BIT)) continue;
        take_written(buffer, 0, buffer->size);
        read_back(it, buffer, buffer->mapping.offset, buffer->mapping.size, buffer->mapping.real);
        memcpy(buffer->mapping.block, buffer->bytes + buffer->mapping.offset, buffer->mapping.size);
    }
}

static void get_pointer(rtk_gl_call *it) {
    const rtk_gl_object *object = buffer_at(it, 0);
    *(void **)it->args[2] = object ? object->buffer.mapping.block : NULL;
}

static void guess_parameter(const rtk_gl_call *it, rtk_gl_guess *out) {
    const rtk_gl_object *object = buffer_at(it, 0);
    out->kind = RTK_GL_TRACKED;
    if (object && it->args[1] == GL_BUFFER_SIZE) out->values[0] = (double)object->buffer.size;
    if (object && it->args[1] == GL_BUFFER_MAPPED)
        out->values[0] = object->buffer.mapping.block != NULL;
}

const rtk_gl_handler rtk_gl_buffer_handlers[] = {
    {"glBindBuffer", .serve = bind},
    {"glBindBufferBase glBindBufferRange", .serve = bind_indexed},
    {"glBindBuffersBase glBindBuffersRange", .serve = bind_several},
    {"glTexBuffer glTexBufferRange glTextureBuffer glTextureBufferRange",
     .serve = attach_to_texture},
    {"glBufferData glNamedBufferData glBufferStorage glNamedBufferStorage", .serve = set_data},
    {"glBufferSubData glNamedBufferSubData", .serve = set_part},
    {"glCopyBufferSubData glCopyNamedBufferSubData glNamedCopyBufferSubDataEXT",
     .serve = copy_part},
    {"glClearBufferData glClearBufferSubData glClearNamedBufferData glClearNamedBufferSubData",
     .serve = clear},
    {"glGetBufferSubData glGetNamedBufferSubData", .serve = get_part},
    {"glMapBuffer glMapNamedBuffer glMapBufferRange glMapNamedBufferRange", .serve = map},
    {"glFlushMappedBufferRange glFlushMappedNamedBufferRange", .serve = flush},
    {"glUnmapBuffer glUnmapNamedBuffer", .serve = unmap},
    {"glFinish", .serve = rtk_gl_wait},
    {"glGetBufferPointerv glGetNamedBufferPointerv", .serve = get_pointer},
    {"glGetBufferParameteriv glGetBufferParameteri64v glGetNamedBufferParameteriv "
     "glGetNamedBufferParameteri64v",
     .guess = guess_parameter},
    {0},
};
