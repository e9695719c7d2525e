// plan.c: parses a signature from rows.inc. Its first word says how the function is served, and
// what it returns. Each other word is a parameter. "=" means that the function is an extension's
// name for one of GL's own: the one that follows, or else its own name with no suffix.
//
// How:     c a command; u one that changes no picture; n one that is only for debugging; q a query;
//          g makes names; x deletes them.
// Numbers: 1, 2, 4 and 8 are integers of that size, f a float and d a double. Some integers of four
//          bytes have a part to play: w, h and k are a width, height and depth, m and t a format
//          and a type, and z the room that an answer has. As a result, v is none and s a text.
// Names:   A an assembly program, B buffer, F framebuffer, I pipeline, P program or shader, Q
// query,
//          R renderbuffer, S sampler, T texture, V vertex array, X transform feedback, Y sync. K is
//          a uniform block's index, and U a uniform's location.
// Arrays:  < is read and > is filled. Then comes the element: one of the above, or b bytes,
//          c compressed bytes, i an image, s a text, l a list of texts. Last comes the length: *N
//          is a number, @I is parameter I, and the two multiply; #I depends on what parameter I
//          names. A ? is an array that this can't describe.
#include <string.h>

#include "subject/base/assert.h"
#include "subject/base/digest.h"
#include "subject/base/format.h"
#include "subject/base/memory.h"
#include "subject/play/gl/call.h"

static bool has_word(const char *words, const char *word) {
    size_t length = strlen(word);
    for (const char *at = words; (at = strstr(at, word)); at += length)
        if (at[length] == ' ' || !at[length]) return true;
    return false;
}

static const rtk_gl_handler *handler_of(const char *name) {
    static const rtk_gl_handler *const lists[] = {rtk_gl_state_handlers, rtk_gl_buffer_handlers,
                                                  rtk_gl_array_handlers, rtk_gl_draw_handlers,
                                                  rtk_gl_image_handlers, rtk_gl_program_handlers,
                                                  rtk_gl_guess_handlers, rtk_gl_legacy_handlers};
    static const rtk_gl_handler none;
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++)
        for (const rtk_gl_handler *it = lists[i]; it->names; it++)
            if (has_word(it->names, name)) return it;
    return &none;
}

static rtk_device_function without_alias(const rtk_device_function *function) {
    if (*function->signature != '=') return *function;
    char name[RTK_MAX_NAME];
    rtk_format(name, sizeof name, "%s",
               function->signature[1] ? function->signature + 1 : function->name);
    rtk_device_function plain;
    // A suffix can follow a capital, as in glTexImage3DEXT, so it is cut a letter at a time.
    for (size_t length = strlen(name);; name[--length] = '\0') {
        RTK_ASSERT(length > 0);
        if (strcmp(name, function->name) != 0 &&
            rtk_library_describe(&rtk_library_gl, name, &plain))
            return without_alias(&plain);
    }
}

static int read_number(const char **at) {
    int number = 0;
    for (++*at; **at >= '0' && **at <= '9'; ++*at) number = 10 * number + **at - '0';
    return number;
}

static rtk_gl_parameter read_parameter(const char **at) {
    rtk_gl_parameter it = {.count_at = -1, .pname_at = -1};
    if (**at == '<' || **at == '>') it.way = *(*at)++;
    it.letter = *(*at)++;
    if (it.letter == '?') it.way = '?';
    if (**at == '*') it.times = (uint16_t)read_number(at);
    if (**at == '@') it.count_at = (int8_t)read_number(at);
    if (**at == '#') it.pname_at = (int8_t)read_number(at);
    if (it.count_at >= 0 && !it.times) it.times = 1;
    return it;
}

const rtk_gl_plan *rtk_gl_plan_of(rtk_device_function *function) {
    if (function->plan) return function->plan;
    rtk_device_function plain = without_alias(function);
    const char *at = plain.signature + 2;
    rtk_gl_plan *plan = rtk_take(sizeof *plan);
    *plan = (rtk_gl_plan){.name = plain.name,
                          .digest = rtk_digest(0, plain.name, strlen(plain.name)),
                          .how = at[-2],
                          .result = at[-1],
                          .is_vague = strchr(plain.signature, '?') != NULL,
                          .handler = handler_of(plain.name)};
    for (uint8_t words = 0, reals = 0; *at++ == ' ';) {
        RTK_ASSERT(plan->count < RTK_CALL_WORDS);
        rtk_gl_parameter it = read_parameter(&at);
        it.slot = !it.way && (it.letter == 'f' || it.letter == 'd') ? reals++ : words++;
        plan->parameters[plan->count++] = it;
    }
    function->plan = plan;
    return plan;
}

int rtk_gl_place_of(const rtk_gl_plan *plan, char letter) {
    for (int i = 0; i < plan->count; i++)
        if (plan->parameters[i].letter == letter && !plan->parameters[i].way) return i;
    return -1;
}

long rtk_gl_argument(const rtk_gl_call *it, char letter, long otherwise) {
    int place = rtk_gl_place_of(it->plan, letter);
    return place < 0 ? otherwise : it->args[place];
}

static size_t components_of(long pname) {
    switch (pname) {
    case GL_AMBIENT:
    case GL_AMBIENT_AND_DIFFUSE:
    case GL_COLOR:
    case GL_DIFFUSE:
    case GL_EMISSION:
    case GL_EYE_PLANE:
    case GL_FOG_COLOR:
    case GL_LIGHT_MODEL_AMBIENT:
    case GL_OBJECT_PLANE:
    case GL_PATCH_DEFAULT_OUTER_LEVEL:
    case GL_POSITION:
    case GL_SPECULAR:
    case GL_TEXTURE_BORDER_COLOR:
    case GL_TEXTURE_CROP_RECT_OES:
    case GL_TEXTURE_ENV_COLOR:
    case GL_TEXTURE_SWIZZLE_RGBA: return 4;
    case GL_COLOR_INDEXES:
    case GL_POINT_DISTANCE_ATTENUATION:
    case GL_SPOT_DIRECTION: return 3;
    case GL_PATCH_DEFAULT_INNER_LEVEL: return 2;
    default: return 1;
    }
}

size_t rtk_gl_length_of(const rtk_gl_call *it, int index) {
    const rtk_gl_parameter *array = &it->plan->parameters[index];
    if (array->pname_at >= 0) return components_of(it->args[array->pname_at]);
    long count = array->count_at >= 0 ? it->args[array->count_at] : 1;
    return count > 0 ? (size_t)count * array->times : 0;
}

size_t rtk_gl_element_size(char letter) {
    if (strchr("1bcs", letter)) return 1;
    return letter == '2' ? 2 : strchr("8dlY", letter) ? 8 : 4;
}
