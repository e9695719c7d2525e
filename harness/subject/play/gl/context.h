// context.h: what retake knows of a GL context and its objects, from the calls that the game made.
// That is enough to find a call's data, and to answer for a driver that isn't there.
#ifndef RTK_PLAY_GL_CONTEXT_H
#define RTK_PLAY_GL_CONTEXT_H

#include "subject/base/map.h"
#include "subject/play/gl/constants.inc"
#include "subject/play/gl/gl.h"

typedef struct rtk_gl_object rtk_gl_object;

typedef struct rtk_gl_buffer {
    uint8_t *bytes; // A copy of what the game has put there.
    size_t size;
    uint64_t version; // Unlike that of any other buffer, or of this one's other contents.
    bool is_opaque;   // Shaders read it in ways that retake can't follow.
    bool is_written_by_gl;
    struct {
        uint8_t *block, *real; // The game's view of the range, and the driver's.
        size_t offset, size;
        uint32_t access;
    } mapping;
} rtk_gl_buffer;

// A shader, or a program of them.
typedef struct rtk_gl_program {
    uint64_t content; // A digest of the sources, which the driver's answers depend on.
    rtk_gl_object **shaders;
    uint32_t shader_count, shader_capacity, next_location;
    rtk_map words; // Of a shader's source: each one's digest, to any attribute's location plus 2.
    rtk_map bindings; // The same, for the locations that the game has bound.
    uint64_t bindings_digest;
    rtk_map located;              // What programs.c has found out since the last link.
    struct rtk_gl_inputs *inputs; // See inputs.c.
} rtk_gl_program;

// Arrays 0 to 31 are the generic attributes, and the fixed pipeline's come after them.
enum {
    RTK_GL_GENERIC_ARRAYS = 32,
    RTK_GL_VERTICES = RTK_GL_GENERIC_ARRAYS,
    RTK_GL_NORMALS,
    RTK_GL_COLOURS,
    RTK_GL_SECOND_COLOURS,
    RTK_GL_FOG,
    RTK_GL_COLOUR_INDICES,
    RTK_GL_EDGE_FLAGS,
    RTK_GL_COORDINATES, // One for each texture unit.
    RTK_GL_ARRAYS = RTK_GL_COORDINATES + 8,
};

// A vertex array object.
typedef struct rtk_gl_arrays {
    uint64_t enabled; // A bit for each array.
    struct rtk_gl_format {
        uint32_t size, offset; // In bytes, of one vertex's value.
        uint32_t source;
    } formats[RTK_GL_ARRAYS];
    struct rtk_gl_source {
        rtk_gl_object *buffer; // NULL if `start` is an address in the game's memory.
        uintptr_t start;
        uint32_t stride, divisor;
    } sources[RTK_GL_ARRAYS];
    rtk_gl_object *elements;
} rtk_gl_arrays;

struct rtk_gl_object {
    char kind;        // Its letter in plan.c.
    uint32_t name;    // The game's. It is the live driver's too.
    long real;        // That of the context which is drawn to.
    uint64_t number;  // Counts those of its kind by their first use, and stands for it in a hash.
    uint32_t holders; // Its name is one, until it is deleted.
    union {
        rtk_gl_buffer buffer;
        rtk_gl_program program;
        rtk_gl_arrays *arrays;
        int texture_size[3];
    };
};

struct rtk_gl_context {
    uint32_t id;
    rtk_gl_context *first_shared; // It may be this one.
    bool is_real, is_es, has_tried_offscreen;
    struct rtk_gl_offscreen *offscreen;
    long window;
    int width, height;
    rtk_map state;
    bool has_hidden_state; // A display list or glPopAttrib may have changed `state`.
    rtk_gl_object *program;
    rtk_gl_arrays *arrays, own_arrays;
    struct rtk_gl_client_state *pushed;
    uint32_t uniform_bindings; // One more than the highest that has had a buffer.
};

// This thread's. With none current, one that stands for any which a library has made unseen.
rtk_gl_context *rtk_gl_current(void) __attribute__((returns_nonnull));

static inline bool rtk_gl_is_drawn(const rtk_gl_context *context) {
    return context->is_real || context->offscreen;
}

// Starts drawing off screen if this run needs that, before the context's first command.
void rtk_gl_consider_offscreen(rtk_device_call *call, rtk_gl_context *context);
// The game asks what only a driver knows, and there is none.
noreturn void rtk_gl_need_driver(const char *function);

// The state is kept under the names by which glGet asks for it. `part` is a component of the value,
// or RTK_GL_INDEXED plus an index or a texture unit.
enum { RTK_GL_INDEXED = 16 };
void rtk_gl_set(rtk_gl_context *context, uint32_t name, uint32_t part, long value);
void rtk_gl_set_defaults(rtk_gl_context *context);
bool rtk_gl_knows(const rtk_gl_context *context, uint32_t name, uint32_t part);
// 0 if it was never set.
int rtk_gl_get(const rtk_gl_context *context, uint32_t name, uint32_t part);
// The part that holds the name's value: the active texture unit's, for state that each unit has.
uint32_t rtk_gl_part_of(const rtk_gl_context *context, uint32_t name);
// The name of the state that says what is bound to a target.
uint32_t rtk_gl_binding_of(uint32_t target);

// NULL if there is none of that name.
rtk_gl_object *rtk_gl_find(rtk_gl_context *context, char kind, uint32_t name);
// Makes it if need be, since old GL lets a game choose names.
rtk_gl_object *rtk_gl_object_of(rtk_gl_context *context, char kind, uint32_t name)
    __attribute__((returns_nonnull));
// Puts an object, or NULL, in a place that keeps it alive.
void rtk_gl_hold(rtk_gl_object **place, rtk_gl_object *object);

// NULL if none is bound.
rtk_gl_object *rtk_gl_bound_buffer(rtk_gl_context *context, uint32_t target);
// The bytes that GL would now read there. NULL if the buffer doesn't have them all.
const uint8_t *rtk_gl_buffer_read(rtk_gl_object *object, size_t offset, size_t size);
// The game may write to a buffer that stays mapped, with no call.
static inline bool rtk_gl_buffer_is_open(const rtk_gl_object *object) {
    return object->buffer.mapping.block && (object->buffer.mapping.access & GL_MAP_PERSISTENT_BIT);
}
// From now on, all of the buffer's bytes are part of the picture.
void rtk_gl_buffer_make_opaque(rtk_gl_object *object);
// Before a draw: takes what the game has written to the opaque buffers that stay mapped.
void rtk_gl_buffers_catch_up(void);
// Ends any mapping of the buffer.
void rtk_gl_buffer_release(rtk_gl_object *object);
void rtk_gl_buffer_unbind(rtk_gl_context *context, rtk_gl_object *object);

rtk_gl_arrays *rtk_gl_arrays_of(rtk_gl_context *context, uint32_t name);
void rtk_gl_arrays_release(rtk_gl_arrays *arrays);

#endif
