// guesses.c: what a capable driver would answer, on which nothing fails and nothing takes time.
#include <string.h>

#include "subject/play/gl/call.h"

// Libraries look for these, though all are part of the version that is claimed.
// clang-format off
#define EXTENSIONS(X) \
    X(ARB_multitexture) X(ARB_shader_objects) X(ARB_shading_language_100) X(ARB_vertex_shader) \
    X(ARB_fragment_shader) X(ARB_vertex_buffer_object) X(ARB_pixel_buffer_object) \
    X(ARB_vertex_array_object) X(ARB_framebuffer_object) X(ARB_copy_buffer) X(ARB_depth_texture) \
    X(ARB_instanced_arrays) X(ARB_map_buffer_range) X(ARB_texture_float) \
    X(ARB_texture_non_power_of_two) X(ARB_uniform_buffer_object) X(EXT_blend_equation_separate) \
    X(EXT_blend_func_separate) X(EXT_blend_minmax) X(EXT_blend_subtract) X(EXT_framebuffer_blit) \
    X(EXT_framebuffer_multisample) X(EXT_framebuffer_object) X(EXT_packed_depth_stencil) \
    X(EXT_texture_compression_s3tc) X(EXT_texture_edge_clamp) X(EXT_texture_filter_anisotropic) \
    X(EXT_texture_sRGB) X(SGIS_texture_edge_clamp)
// clang-format on
#define LISTED(name) "GL_" #name,
#define JOINED(name) "GL_" #name " "

static const char *const extensions[] = {EXTENSIONS(LISTED)};

enum { EXTENSION_COUNT = sizeof extensions / sizeof *extensions, LARGE = 16384, MANY = 16 };

bool rtk_gl_claims_extension(const char *name) {
    for (int i = 0; i < EXTENSION_COUNT; i++)
        if (strcmp(name, extensions[i]) == 0) return true;
    return false;
}

static void guess_text(const rtk_gl_call *it, rtk_gl_guess *out) {
    bool is_es = it->context->is_es;
    switch (it->args[0]) {
    case GL_VENDOR: out->text = "retake"; break;
    case GL_RENDERER: out->text = "retake, with no display"; break;
    case GL_VERSION: out->text = is_es ? "OpenGL ES 3.2" : "4.5"; break;
    case GL_SHADING_LANGUAGE_VERSION: out->text = is_es ? "OpenGL ES GLSL ES 3.20" : "4.50"; break;
    case GL_EXTENSIONS:
        out->text = it->plan->count == 1 ? EXTENSIONS(JOINED)
                                         : extensions[(uint32_t)it->args[1] % EXTENSION_COUNT];
        break;
    default: break;
    }
}

static bool is_among(uint32_t name, const uint32_t *names, size_t size) {
    for (size_t i = 0; i < size / sizeof *names; i++)
        if (names[i] == name) return true;
    return false;
}

// What the driver is able to do. False for any other name.
static bool guess_ability(const rtk_gl_context *context, uint32_t name, rtk_gl_guess *out) {
    static const uint32_t sizes[] = {RTK_GL_SIZE_LIMITS}, counts[] = {RTK_GL_COUNT_LIMITS};
    double *value = out->values;
    switch (name) {
    case GL_MAJOR_VERSION: *value = context->is_es ? 3 : 4; break;
    case GL_MINOR_VERSION: *value = context->is_es ? 2 : 5; break;
    case GL_NUM_EXTENSIONS: *value = EXTENSION_COUNT; break;
    case GL_CONTEXT_PROFILE_MASK: *value = GL_CONTEXT_COMPATIBILITY_PROFILE_BIT; break;
    case GL_DOUBLEBUFFER:
    case GL_SHADER_COMPILER: *value = 1; break;
    case GL_MAX_SAMPLES: *value = 4; break;
    case GL_RED_BITS:
    case GL_GREEN_BITS:
    case GL_BLUE_BITS:
    case GL_ALPHA_BITS:
    case GL_STENCIL_BITS:
    case GL_MAX_DRAW_BUFFERS:
    case GL_MAX_COLOR_ATTACHMENTS:
    case GL_MAX_LIGHTS:
    case GL_MAX_TEXTURE_UNITS:
    case GL_MAX_TEXTURE_COORDS: *value = 8; break;
    case GL_DEPTH_BITS: *value = 24; break;
    case GL_UNIFORM_BUFFER_OFFSET_ALIGNMENT:
    case GL_SHADER_STORAGE_BUFFER_OFFSET_ALIGNMENT:
    case GL_TEXTURE_BUFFER_OFFSET_ALIGNMENT: *value = 256; break;
    case GL_MAX_COMPUTE_WORK_GROUP_COUNT:
    case GL_MAX_COMPUTE_WORK_GROUP_INVOCATIONS: *value = LARGE; break;
    case GL_MAX_VIEWPORT_DIMS:
        value[0] = value[1] = LARGE;
        out->count = 2;
        break;
    case GL_POINT_SIZE_RANGE:
    case GL_LINE_WIDTH_RANGE:
    case GL_ALIASED_POINT_SIZE_RANGE:
    case GL_ALIASED_LINE_WIDTH_RANGE:
        value[0] = 1;
        value[1] = 255;
        out->count = 2;
        break;
    default:
        *value = is_among(name, sizes, sizeof sizes)     ? LARGE
                 : is_among(name, counts, sizeof counts) ? MANY
                                                         : 0;
    }
    return *value != 0;
}

// State that isn't followed has the value that it starts with.
static bool guess_untracked(uint32_t name, rtk_gl_guess *out) {
    switch (name) {
    case GL_MODELVIEW_MATRIX:
    case GL_PROJECTION_MATRIX:
    case GL_TEXTURE_MATRIX:
        out->count = 16;
        for (int i = 0; i < 16; i += 5) out->values[i] = 1;
        return true;
    case GL_CURRENT_COLOR:
        out->count = 4;
        for (int i = 0; i < 4; i++) out->values[i] = 1;
        return true;
    case GL_COLOR_CLEAR_VALUE:
    case GL_BLEND_COLOR:
    case GL_FOG_COLOR: out->count = 4; return true;
    case GL_DEPTH_RANGE:
        out->count = 2;
        out->values[1] = 1;
        return true;
    case GL_LINE_WIDTH:
    case GL_POINT_SIZE:
    case GL_DEPTH_CLEAR_VALUE:
    case GL_MODELVIEW_STACK_DEPTH:
    case GL_PROJECTION_STACK_DEPTH: out->values[0] = 1; return true;
    case GL_COMPRESSED_TEXTURE_FORMATS:
    case GL_PROGRAM_BINARY_FORMATS:
    case GL_SHADER_BINARY_FORMATS: out->count = 0; return true;
    default: return false;
    }
}

static void guess_state(const rtk_gl_call *it, rtk_gl_guess *out) {
    const rtk_gl_context *context = it->context;
    uint32_t name = (uint32_t)it->args[0];
    bool is_indexed = it->plan->count == 3 && name != GL_VIEWPORT && name != GL_SCISSOR_BOX;
    uint32_t part =
        is_indexed ? RTK_GL_INDEXED + (uint32_t)it->args[1] : rtk_gl_part_of(context, name);
    if (!rtk_gl_knows(context, name, part) &&
        (guess_ability(context, name, out) || guess_untracked(name, out)))
        return;
    out->kind = RTK_GL_TRACKED;
    out->values[0] = rtk_gl_get(context, name, part);
    while (!part && rtk_gl_knows(context, name, (uint32_t)out->count)) {
        out->values[out->count] = rtk_gl_get(context, name, (uint32_t)out->count);
        out->count++;
    }
    if (name == GL_ELEMENT_ARRAY_BUFFER_BINDING && context->arrays->elements)
        out->values[0] = context->arrays->elements->name;
    if ((name == GL_VIEWPORT || name == GL_SCISSOR_BOX) && out->count == 1)
        *out = (rtk_gl_guess){.count = 4, .values = {0, 0, context->width, context->height}};
}

static void guess_enabled(const rtk_gl_call *it, rtk_gl_guess *out) {
    uint32_t name = (uint32_t)it->args[0];
    out->kind = RTK_GL_TRACKED;
    out->result = rtk_gl_get(it->context, name, rtk_gl_part_of(it->context, name));
}

static void guess_existence(const rtk_gl_call *it, rtk_gl_guess *out) {
    out->kind = RTK_GL_TRACKED;
    out->result = it->args[0] &&
                  rtk_gl_find(it->context, it->plan->parameters[0].letter, (uint32_t)it->args[0]);
}

static void guess_program(const rtk_gl_call *it, rtk_gl_guess *out) {
    switch (it->args[1]) {
    case GL_COMPILE_STATUS:
    case GL_LINK_STATUS:
    case GL_VALIDATE_STATUS:
    case GL_COMPLETION_STATUS_KHR: out->values[0] = 1; break;
    case GL_INFO_LOG_LENGTH:
    case GL_DELETE_STATUS:
    case GL_PROGRAM_BINARY_LENGTH:
    case GL_ATTACHED_SHADERS: break;
    default: out->kind = RTK_GL_UNKNOWN;
    }
}

static void guess_current_program(const rtk_gl_call *it, rtk_gl_guess *out) {
    out->kind = RTK_GL_TRACKED;
    out->result = rtk_gl_get(it->context, GL_CURRENT_PROGRAM, 0);
}

// The variant is the answer.
static void guess_constant(const rtk_gl_call *it, rtk_gl_guess *out) {
    out->values[0] = (double)(out->result = it->variant);
}

// A game may ask until it gets this answer, so no other may last.
static void guess_usual(const rtk_gl_call *it, rtk_gl_guess *out) {
    out->kind = RTK_GL_USUAL;
    guess_constant(it, out);
}

static void guess_query(const rtk_gl_call *it, rtk_gl_guess *out) {
    (it->args[1] == GL_QUERY_RESULT_AVAILABLE ? guess_usual : guess_constant)(it, out);
}

// With a buffer bound for the result, the pointer is an offset in that.
static void get_query(rtk_gl_call *it) {
    (rtk_gl_bound_buffer(it->context, GL_QUERY_BUFFER) ? rtk_gl_invoke : rtk_gl_query)(it);
}

static void guess_nothing(const rtk_gl_call *it, rtk_gl_guess *out) {
    (void)it;
    out->kind = RTK_GL_UNKNOWN;
}

const rtk_gl_handler rtk_gl_guess_handlers[] = {
    {"glGetString glGetStringi", .guess = guess_text},
    {"glGetIntegerv glGetInteger64v glGetFloatv glGetDoublev glGetBooleanv glGetIntegeri_v "
     "glGetInteger64i_v glGetFloati_v",
     .guess = guess_state},
    {"glIsEnabled", .guess = guess_enabled},
    {"glIsTexture glIsBuffer glIsProgram glIsShader glIsFramebuffer glIsRenderbuffer glIsSampler "
     "glIsVertexArray glIsQuery glIsSync glIsProgramPipeline glIsTransformFeedback",
     .guess = guess_existence},
    {"glGetShaderiv glGetProgramiv glGetProgramPipelineiv glGetObjectParameterivARB",
     .guess = guess_program},
    {"glGetHandleARB", .guess = guess_current_program},
    {"glCheckFramebufferStatus glCheckNamedFramebufferStatus", .variant = GL_FRAMEBUFFER_COMPLETE,
     .guess = guess_constant},
    {"glIsList glAreTexturesResident glGetInternalformativ", .variant = 1, .guess = guess_constant},
    {"glGetShaderPrecisionFormat", .variant = 23, .guess = guess_constant},
    {"glGetError glGetGraphicsResetStatus", .variant = GL_NO_ERROR, .guess = guess_usual},
    {"glClientWaitSync", rtk_gl_wait, GL_ALREADY_SIGNALED, guess_usual},
    {"glGetSynciv", rtk_gl_wait, GL_SIGNALED, guess_usual},
    {"glGetQueryObjectiv glGetQueryObjectuiv glGetQueryObjecti64v glGetQueryObjectui64v", get_query,
     1, guess_query},
    {"glGetActiveUniform glGetActiveAttrib glGetActiveUniformsiv glGetActiveUniformName "
     "glGetActiveUniformBlockiv glGetActiveUniformBlockName glGetUniformIndices glGetUniformfv "
     "glGetUniformiv glGetUniformuiv glGetUniformdv glGetProgramInterfaceiv glGetProgramResourceiv "
     "glGetProgramResourceName glGetShaderSource",
     .guess = guess_nothing},
    {0},
};
