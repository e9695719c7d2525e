// calls.c: GL as a device's library. Serves each call by its plan, and hashes the commands.
#include <dlfcn.h>
#include <string.h>

#include "subject/base/memory.h"
#include "subject/play/frames.h"
#include "subject/play/gl/call.h"
#include "subject/play/gl/offscreen.h"

static const rtk_device_row rows[] = {
#include "subject/play/gl/rows.inc"
};

// Only as many bytes of a register as the type has are set.
static long argument(const rtk_device_call *call, const rtk_gl_parameter *it) {
    if (it->way) return call->words[it->slot];
    long bits = 0;
    switch (it->letter) {
    case '1': return (uint8_t)call->words[it->slot];
    case '2': return (uint16_t)call->words[it->slot];
    case '8':
    case 'Y': return call->words[it->slot];
    case 'f': memcpy(&bits, &call->reals[it->slot], sizeof(float)); return bits;
    case 'd': memcpy(&bits, &call->reals[it->slot], sizeof(double)); return bits;
    default: return (int)call->words[it->slot];
    }
}

static uint32_t *real_names(const rtk_gl_call *it, int index, size_t count) {
    const uint32_t *names = (const uint32_t *)it->args[index];
    uint32_t *reals = rtk_take((count + 1) * sizeof *reals);
    for (size_t i = 0; i < count; i++)
        reals[i] = (uint32_t)rtk_gl_real_name(it, it->plan->parameters[index].letter, names[i]);
    return reals;
}

static bool is_list_of_names(const rtk_gl_call *it, int index) {
    const rtk_gl_parameter *parameter = &it->plan->parameters[index];
    return parameter->way == '<' && rtk_gl_is_name(parameter->letter) && it->args[index];
}

// Mesa's pbuffer has only a front buffer. Most calls take GL_BACK to mean that one, but
// glClearBuffer's kin, with which sokol begins each frame, would clear nothing.
static void aim_at_only_buffer(const rtk_gl_call *it) {
    if (strncmp(it->plan->name, "glClearBuffer", strlen("glClearBuffer")) != 0) return;
    int framebuffer = 0, has_two = 0;
    RTK_GL_DO(it->device, glGetIntegerv, GL_DRAW_FRAMEBUFFER_BINDING, &framebuffer);
    RTK_GL_DO(it->device, glGetIntegerv, GL_DOUBLEBUFFER, &has_two);
    if (!framebuffer && !has_two) RTK_GL_DO(it->device, glDrawBuffer, GL_FRONT);
}

void rtk_gl_invoke(rtk_gl_call *it) {
    // The driver that draws a replay may lack one of the player's functions.
    if (!rtk_gl_is_drawn(it->context) || !rtk_device_real(it->device->function, false)) return;
    rtk_device_call real = *it->device;
    bool translates = !it->context->is_real;
    if (translates) aim_at_only_buffer(it);
    for (int i = 0; i < it->plan->count; i++) {
        const rtk_gl_parameter *parameter = &it->plan->parameters[i];
        long *word = &real.words[parameter->slot];
        if (translates && is_list_of_names(it, i))
            *word = (long)real_names(it, i, rtk_gl_length_of(it, i));
        else if (parameter->way)
            *word = it->args[i];
        else if (parameter->letter == 'Y' || (translates && rtk_gl_is_name(parameter->letter)))
            *word = rtk_gl_real_name(it, parameter->letter, it->args[i]);
    }
    rtk_device_invoke(&real);
    rtk_device_away = it->device;
    it->device->result = real.result;
    for (int i = 0; translates && i < it->plan->count; i++)
        if (is_list_of_names(it, i))
            rtk_give((void *)real.words[it->plan->parameters[i].slot],
                     (rtk_gl_length_of(it, i) + 1) * sizeof(uint32_t));
}

void rtk_gl_hash_bytes(const void *bytes, size_t size) {
    if (!bytes || !size) return;
    if (rtk_frames_hash_pictures()) {
        rtk_frames_add_picture(bytes, size);
    } else { // With no driver, nothing else would crash at a bad pointer.
        (void)((const volatile char *)bytes)[0];
        (void)((const volatile char *)bytes)[size - 1];
    }
}

static void hash_array(const rtk_gl_call *it, int index) {
    char letter = it->plan->parameters[index].letter;
    const void *array = (const void *)it->args[index];
    size_t count = array ? rtk_gl_length_of(it, index) : 0;
    if (letter == 'i' || letter == 'c') {
        rtk_gl_hash_image(it, index);
    } else if (letter == 's') {
        rtk_gl_hash_bytes(array, array ? strlen(array) : 0);
    } else if (letter == 'l') {
        for (const char *const *text = array; count--; text++)
            rtk_gl_hash_bytes(*text, strlen(*text));
    } else if (rtk_gl_is_name(letter)) {
        for (const uint32_t *name = array; count--; name++)
            rtk_gl_hash_bytes(&(uint64_t){rtk_gl_number_of(it, letter, *name)}, sizeof(uint64_t));
    } else {
        rtk_gl_hash_bytes(array, count * rtk_gl_element_size(letter));
    }
}

void rtk_gl_hash(const rtk_gl_call *it) {
    uint64_t words[1 + RTK_CALL_WORDS] = {it->plan->digest};
    size_t count = 1;
    for (int i = 0; i < it->plan->count; i++) {
        const rtk_gl_parameter *parameter = &it->plan->parameters[i];
        if (parameter->way) continue;
        // GL ignores a uniform that the driver has found no use for.
        if (parameter->letter == 'U' && it->args[i] == -1) return;
        words[count++] = rtk_gl_is_name(parameter->letter)
                             ? rtk_gl_number_of(it, parameter->letter, it->args[i])
                             : (uint64_t)it->args[i];
    }
    rtk_gl_hash_bytes(words, count * sizeof *words);
    for (int i = 0; i < it->plan->count; i++)
        if (it->plan->parameters[i].way == '<') hash_array(it, i);
}

void rtk_gl_command(rtk_gl_call *it) {
    rtk_gl_hash(it);
    rtk_gl_invoke(it);
}

static void serve_by_row(rtk_gl_call *it) {
    char how = it->plan->how;
    if (it->plan->is_vague && how != 'n')
        rtk_refuse_call(it->device->function->name, "retake can't tell what data that takes");
    if (how == 'c') rtk_gl_command(it);
    if (how == 'u' || (how == 'n' && it->context->is_real)) rtk_gl_invoke(it);
    if (how == 'q') rtk_gl_query(it);
    if (how == 'g') rtk_gl_generate(it);
    if (how == 'x') rtk_gl_delete(it);
}

static void serve(rtk_device_call *call) {
    rtk_gl_call it = {call, rtk_gl_plan_of(call->function), .context = rtk_gl_current()};
    it.variant = it.plan->handler->variant;
    for (int i = 0; i < it.plan->count; i++) it.args[i] = argument(call, &it.plan->parameters[i]);
    if (!it.context->has_tried_offscreen && it.plan->how != 'q')
        rtk_gl_consider_offscreen(call, it.context);
    // retake reads what the driver would, so a bad pointer is a crash in this call either way.
    rtk_device_away = call;
    (it.plan->handler->serve ? it.plan->handler->serve : serve_by_row)(&it);
    rtk_device_away = NULL;
}

// A driver exports only the oldest functions.
static void *find_real(const char *name) {
    void *real = rtk_gl_offscreen_find(name);
    static const char *const finders[][2] = {{"libGL.so.1", "glXGetProcAddressARB"},
                                             {"libEGL.so.1", "eglGetProcAddress"}};
    for (size_t i = 0; !real && i < sizeof finders / sizeof *finders; i++) {
        void *library = dlopen(finders[i][0], RTLD_LAZY | RTLD_NOLOAD);
        void *(*find)(const char *) = library ? dlsym(library, finders[i][1]) : NULL;
        if (find) real = find(name);
    }
    return real;
}

static bool is_live(void) {
    return rtk_run.is_live;
}

const rtk_device_library rtk_library_gl = {
    .files = RTK_LIST("libGL.so.1", "libOpenGL.so.0", "libGLESv2.so.2", "libGLESv1_CM.so.1"),
    .prefixes = RTK_LIST("gl"),
    RTK_ROWS(rows),
    .serve = serve,
    .is_real = is_live,
    .find_real = find_real,
};
