// call.h: one call of GL, with its arguments understood.
//
// A function's row in rows.inc says how to serve it: a command is made and hashed, and a query is
// answered. A *handler* does more for a function that sets state which retake must know, or whose
// data a row can't describe.
#ifndef RTK_PLAY_GL_CALL_H
#define RTK_PLAY_GL_CALL_H

#include "subject/play/device/library.h"
#include "subject/play/gl/context.h"

typedef struct rtk_gl_call rtk_gl_call;

// An answer that is worked out with no driver.
typedef struct rtk_gl_guess {
    enum {
        RTK_GL_PLAUSIBLE,
        RTK_GL_TRACKED, // It follows from the game's calls. If the driver agrees, it isn't
                        // recorded.
        RTK_GL_USUAL,   // The same, and a recorded answer holds for one call only.
        RTK_GL_UNKNOWN,
    } kind;
    long result;
    const char *text;
    int count; // Of the values, which are for the last argument that is filled.
    double values[16];
} rtk_gl_guess;

typedef struct rtk_gl_handler {
    const char *names; // With spaces between them, and no vendor's suffix unless that matters.
    void (*serve)(rtk_gl_call *it);
    int variant;
    void (*guess)(const rtk_gl_call *it, rtk_gl_guess *out);
} rtk_gl_handler;

// Each ends with a zeroed one.
extern const rtk_gl_handler rtk_gl_state_handlers[], rtk_gl_buffer_handlers[],
    rtk_gl_array_handlers[], rtk_gl_draw_handlers[], rtk_gl_image_handlers[],
    rtk_gl_program_handlers[], rtk_gl_guess_handlers[], rtk_gl_legacy_handlers[];

// plan.c has the letters.
typedef struct rtk_gl_parameter {
    char way; // '<' or '>' for an array, '?' for one that is undescribed, and otherwise 0.
    char letter;
    int8_t count_at, pname_at; // The parameters that its length depends on, or -1.
    uint8_t slot;              // In the device call's words, or in its reals.
    uint16_t times;            // 0 if the length isn't known.
} rtk_gl_parameter;

// A function's signature, parsed.
typedef struct rtk_gl_plan {
    const char *name; // GL's own, where the game called an extension's.
    uint64_t digest;  // Of the name.
    char how, result;
    bool is_vague; // It can't be served without a handler.
    int count;
    rtk_gl_parameter parameters[RTK_CALL_WORDS];
    const rtk_gl_handler *handler; // Never NULL.
} rtk_gl_plan;

struct rtk_gl_call {
    rtk_device_call *device;
    const rtk_gl_plan *plan;
    rtk_gl_context *context;
    int variant;
    long args[RTK_CALL_WORDS]; // In the function's order. Of a float or a double, its bits.
};

const rtk_gl_plan *rtk_gl_plan_of(rtk_device_function *function) __attribute__((returns_nonnull));
// The first parameter that has this letter and isn't an array, or -1.
int rtk_gl_place_of(const rtk_gl_plan *plan, char letter);
// That parameter's value, or `otherwise`.
long rtk_gl_argument(const rtk_gl_call *it, char letter, long otherwise);
// How many elements an array has, and the size of one.
size_t rtk_gl_length_of(const rtk_gl_call *it, int index);
size_t rtk_gl_element_size(char letter);

static inline bool rtk_gl_is_name(char letter) {
    return letter >= 'A' && letter <= 'Z';
}

// Whether the function names its object, in place of using the one that is bound.
static inline bool rtk_gl_is_direct(const rtk_gl_call *it, char kind) {
    return it->plan->parameters[0].letter == kind;
}

// Makes the real call, if the context is drawn.
void rtk_gl_invoke(rtk_gl_call *it);
// Makes another call of GL's.
#define RTK_GL_DO(call, ...) RTK_GL_DO_PADDED(call, __VA_ARGS__, 0)
#define RTK_GL_DO_PADDED(call, name, ...) RTK_DEVICE_DO(call, &rtk_library_gl, #name, __VA_ARGS__)
// Adds the call and its data to the frame's picture.
void rtk_gl_hash(const rtk_gl_call *it);
// In a run that keeps no hashes, this only makes sure that the bytes can be read.
void rtk_gl_hash_bytes(const void *bytes, size_t size);
// Makes the call and hashes it.
void rtk_gl_command(rtk_gl_call *it);
void rtk_gl_query(rtk_gl_call *it);
// A query or a command after which the game may read what GL has written to a mapped buffer.
void rtk_gl_wait(rtk_gl_call *it);
void rtk_gl_generate(rtk_gl_call *it);
void rtk_gl_delete(rtk_gl_call *it);

// What stands for a name or a location in a hash, and in the context that is drawn to.
uint64_t rtk_gl_number_of(const rtk_gl_call *it, char kind, long name);
long rtk_gl_real_name(const rtk_gl_call *it, char kind, long name);
uint64_t rtk_gl_location_number(const rtk_gl_call *it, char kind, long location);
long rtk_gl_real_location(const rtk_gl_call *it, char kind, long location);

// Hashes the pixels, or the compressed bytes, that a command is given.
void rtk_gl_hash_image(const rtk_gl_call *it, int index);
// How many bytes a number of this type has. 0 for a type that packs several.
size_t rtk_gl_type_size(uint32_t type);
// Ends the run unless the context is drawn, since the game asks what only a driver knows.
void rtk_gl_require_driver(rtk_gl_call *it);

// A bit for each array that the current program reads.
uint64_t rtk_gl_inputs_arrays(const rtk_gl_call *it);
// Hashes what it reads from uniform buffers.
void rtk_gl_inputs_hash_uniforms(const rtk_gl_call *it);
void rtk_gl_inputs_forget(rtk_gl_program *program);
// The binding that the game has given a uniform block, or `otherwise`.
uint32_t rtk_gl_block_binding(const rtk_gl_program *program, uint32_t block, uint32_t otherwise);

#endif
