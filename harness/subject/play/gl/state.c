// state.c: follows the state that a game sets and may ask for again, as one does that saves and
// restores it. A mistake here costs a live play only room on the tape, since the driver has its
// say.
#include "subject/play/gl/call.h"

#define KNOWN ((uint64_t)1 << 32)

static uint64_t key_of(uint32_t name, uint32_t part) {
    return (uint64_t)name << 32 | (part + 1);
}

void rtk_gl_set(rtk_gl_context *context, uint32_t name, uint32_t part, long value) {
    *rtk_map_at(&context->state, key_of(name, part)) = KNOWN | (uint32_t)value;
}

bool rtk_gl_knows(const rtk_gl_context *context, uint32_t name, uint32_t part) {
    return rtk_map_get(&context->state, key_of(name, part)) != 0;
}

int rtk_gl_get(const rtk_gl_context *context, uint32_t name, uint32_t part) {
    return (int)(uint32_t)rtk_map_get(&context->state, key_of(name, part));
}

void rtk_gl_set_defaults(rtk_gl_context *context) {
    static const uint32_t defaults[][2] = {
        {GL_ACTIVE_TEXTURE, GL_TEXTURE0},
        {GL_CLIENT_ACTIVE_TEXTURE, GL_TEXTURE0},
        {GL_PACK_ALIGNMENT, 4},
        {GL_UNPACK_ALIGNMENT, 4},
        {GL_MATRIX_MODE, GL_MODELVIEW},
        {GL_BLEND_SRC_RGB, GL_ONE},
        {GL_BLEND_SRC_ALPHA, GL_ONE},
        {GL_BLEND_SRC, GL_ONE},
        {GL_BLEND_EQUATION_RGB, GL_FUNC_ADD},
        {GL_BLEND_EQUATION_ALPHA, GL_FUNC_ADD},
        {GL_DEPTH_FUNC, GL_LESS},
        {GL_DEPTH_WRITEMASK, 1},
        {GL_CULL_FACE_MODE, GL_BACK},
        {GL_FRONT_FACE, GL_CCW},
        {GL_SHADE_MODEL, GL_SMOOTH},
        {GL_DITHER, 1},
        {GL_MULTISAMPLE, 1},
    };
    for (size_t i = 0; i < sizeof defaults / sizeof *defaults; i++)
        rtk_gl_set(context, defaults[i][0], 0, defaults[i][1]);
    for (uint32_t i = 0; i < 4; i++) rtk_gl_set(context, GL_COLOR_WRITEMASK, i, 1);
    for (uint32_t i = 0; i < 2; i++) rtk_gl_set(context, GL_POLYGON_MODE, i, GL_FILL);
}

uint32_t rtk_gl_part_of(const rtk_gl_context *context, uint32_t name) {
    switch (name) {
    case GL_TEXTURE_1D:
    case GL_TEXTURE_2D:
    case GL_TEXTURE_3D:
    case GL_TEXTURE_CUBE_MAP:
    case GL_TEXTURE_RECTANGLE:
    case GL_TEXTURE_BINDING_1D:
    case GL_TEXTURE_BINDING_2D:
    case GL_TEXTURE_BINDING_3D:
    case GL_TEXTURE_BINDING_CUBE_MAP:
    case GL_TEXTURE_BINDING_RECTANGLE:
    case GL_TEXTURE_BINDING_2D_ARRAY:
    case GL_SAMPLER_BINDING:
        return RTK_GL_INDEXED + (uint32_t)rtk_gl_get(context, GL_ACTIVE_TEXTURE, 0) - GL_TEXTURE0;
    default: return 0;
    }
}

uint32_t rtk_gl_binding_of(uint32_t target) {
    if (target >= GL_TEXTURE_CUBE_MAP_POSITIVE_X && target <= GL_TEXTURE_CUBE_MAP_NEGATIVE_Z)
        return GL_TEXTURE_BINDING_CUBE_MAP;
    switch (target) {
    case GL_TEXTURE_1D: return GL_TEXTURE_BINDING_1D;
    case GL_TEXTURE_2D: return GL_TEXTURE_BINDING_2D;
    case GL_TEXTURE_3D: return GL_TEXTURE_BINDING_3D;
    case GL_TEXTURE_2D_ARRAY: return GL_TEXTURE_BINDING_2D_ARRAY;
    case GL_TEXTURE_CUBE_MAP: return GL_TEXTURE_BINDING_CUBE_MAP;
    case GL_TEXTURE_RECTANGLE: return GL_TEXTURE_BINDING_RECTANGLE;
    case GL_ARRAY_BUFFER: return GL_ARRAY_BUFFER_BINDING;
    case GL_ELEMENT_ARRAY_BUFFER: return GL_ELEMENT_ARRAY_BUFFER_BINDING;
    case GL_PIXEL_PACK_BUFFER: return GL_PIXEL_PACK_BUFFER_BINDING;
    case GL_PIXEL_UNPACK_BUFFER: return GL_PIXEL_UNPACK_BUFFER_BINDING;
    case GL_UNIFORM_BUFFER: return GL_UNIFORM_BUFFER_BINDING;
    case GL_SHADER_STORAGE_BUFFER: return GL_SHADER_STORAGE_BUFFER_BINDING;
    case GL_DRAW_INDIRECT_BUFFER: return GL_DRAW_INDIRECT_BUFFER_BINDING;
    case GL_RENDERBUFFER: return GL_RENDERBUFFER_BINDING;
    default: return target; // No query has that name, or it is the binding's own.
    }
}

// The variant names the state, and the arguments are its components.
static void set_values(rtk_gl_call *it) {
    rtk_gl_command(it);
    for (int i = 0; i < it->plan->count; i++)
        rtk_gl_set(it->context, (uint32_t)it->variant, (uint32_t)i, it->args[i]);
}

static void set_viewport(rtk_gl_call *it) {
    rtk_gl_context *context = it->context;
    long width = it->args[0] + it->args[2], height = it->args[1] + it->args[3];
    enum { LARGEST_WINDOW = 8192 };
    // This is the first sign that the window has grown.
    if (context->offscreen && !rtk_gl_get(context, GL_DRAW_FRAMEBUFFER_BINDING, 0) &&
        (width > context->width || height > context->height) && width <= LARGEST_WINDOW &&
        height <= LARGEST_WINDOW)
        rtk_gl_set_window(context->window, (int)width, (int)height);
    set_values(it);
}

static void enable(rtk_gl_call *it) {
    rtk_gl_command(it);
    uint32_t name = (uint32_t)it->args[0];
    rtk_gl_set(it->context, name, rtk_gl_part_of(it->context, name), it->variant);
}

// How pixels lie in memory is no part of the picture: the pixels themselves are.
static void set_storage(rtk_gl_call *it) {
    uint32_t name = (uint32_t)it->args[0];
    bool is_order = name == GL_UNPACK_SWAP_BYTES || name == GL_UNPACK_LSB_FIRST;
    (is_order ? rtk_gl_command : rtk_gl_invoke)(it);
    union {
        int bits;
        float real;
    } given = {(int)it->args[1]};
    int value = it->plan->parameters[1].letter == 'f' ? (int)given.real : given.bits;
    bool is_alignment = name == GL_PACK_ALIGNMENT || name == GL_UNPACK_ALIGNMENT;
    if (is_alignment ? value == 1 || value == 2 || value == 4 || value == 8 : value >= 0)
        rtk_gl_set(it->context, name, 0, value);
}

static void bind_to_target(rtk_gl_call *it) {
    rtk_gl_command(it);
    uint32_t name = rtk_gl_binding_of((uint32_t)it->args[0]);
    // Each target without a binding of its own here may be a buffer's too.
    if (name != it->args[0])
        rtk_gl_set(it->context, name, rtk_gl_part_of(it->context, name), it->args[1]);
}

static void bind_sampler(rtk_gl_call *it) {
    rtk_gl_command(it);
    rtk_gl_set(it->context, GL_SAMPLER_BINDING, RTK_GL_INDEXED + (uint32_t)it->args[0],
               it->args[1]);
}

static void bind_framebuffer(rtk_gl_call *it) {
    rtk_gl_command(it);
    if (it->args[0] != GL_READ_FRAMEBUFFER)
        rtk_gl_set(it->context, GL_DRAW_FRAMEBUFFER_BINDING, 0, it->args[1]);
    if (it->args[0] != GL_DRAW_FRAMEBUFFER)
        rtk_gl_set(it->context, GL_READ_FRAMEBUFFER_BINDING, 0, it->args[1]);
}

static void set_blend_factors(rtk_gl_call *it) {
    static const uint32_t names[] = {GL_BLEND_SRC_RGB,   GL_BLEND_DST_RGB, GL_BLEND_SRC_ALPHA,
                                     GL_BLEND_DST_ALPHA, GL_BLEND_SRC,     GL_BLEND_DST};
    rtk_gl_command(it);
    for (int i = 0; i < 6; i++) rtk_gl_set(it->context, names[i], 0, it->args[i % it->plan->count]);
}

static void set_blend_equations(rtk_gl_call *it) {
    rtk_gl_command(it);
    rtk_gl_set(it->context, GL_BLEND_EQUATION_RGB, 0, it->args[0]);
    rtk_gl_set(it->context, GL_BLEND_EQUATION_ALPHA, 0, it->args[it->plan->count - 1]);
}

static void set_polygon_mode(rtk_gl_call *it) {
    rtk_gl_command(it);
    if (it->args[0] != GL_BACK) rtk_gl_set(it->context, GL_POLYGON_MODE, 0, it->args[1]);
    if (it->args[0] != GL_FRONT) rtk_gl_set(it->context, GL_POLYGON_MODE, 1, it->args[1]);
}

// The driver would call the game back in the live run only. GL promises no messages.
static void set_debug_callback(rtk_gl_call *it) {
    if (!rtk_run.is_play && it->context->is_real) rtk_gl_invoke(it);
}

const rtk_gl_handler rtk_gl_state_handlers[] = {
    {"glViewport", set_viewport, .variant = GL_VIEWPORT},
    {"glScissor", set_values, .variant = GL_SCISSOR_BOX},
    {"glActiveTexture", set_values, .variant = GL_ACTIVE_TEXTURE},
    {"glClientActiveTexture", set_values, .variant = GL_CLIENT_ACTIVE_TEXTURE},
    {"glMatrixMode", set_values, .variant = GL_MATRIX_MODE},
    {"glColorMask", set_values, .variant = GL_COLOR_WRITEMASK},
    {"glDepthMask", set_values, .variant = GL_DEPTH_WRITEMASK},
    {"glDepthFunc", set_values, .variant = GL_DEPTH_FUNC},
    {"glCullFace", set_values, .variant = GL_CULL_FACE_MODE},
    {"glFrontFace", set_values, .variant = GL_FRONT_FACE},
    {"glShadeModel", set_values, .variant = GL_SHADE_MODEL},
    {"glPrimitiveRestartIndex", set_values, .variant = GL_PRIMITIVE_RESTART_INDEX},
    {"glEnable", enable, .variant = true},
    {"glDisable", enable, .variant = false},
    {"glPixelStorei glPixelStoref", .serve = set_storage},
    {"glBindTexture glBindRenderbuffer", .serve = bind_to_target},
    {"glBindSampler", .serve = bind_sampler},
    {"glBindFramebuffer", .serve = bind_framebuffer},
    {"glBlendFunc glBlendFuncSeparate", .serve = set_blend_factors},
    {"glBlendEquation glBlendEquationSeparate", .serve = set_blend_equations},
    {"glPolygonMode", .serve = set_polygon_mode},
    {"glDebugMessageCallback glDebugMessageCallbackAMD", .serve = set_debug_callback},
    {0},
};
