// libraries.c: the list of the devices' libraries, and what their tables say of a name.
#include <string.h>

#include "subject/play/device/library.h"

static const rtk_device_library *const libraries[] = {
    &rtk_library_glx,           &rtk_library_egl,  &rtk_library_x,    &rtk_library_desktop,
    &rtk_library_vulkan,        &rtk_library_gl,   &rtk_library_alsa, &rtk_library_openal,
    &rtk_library_sound_servers, &rtk_library_udev, &rtk_library_usb,
};

enum { LIBRARIES = sizeof libraries / sizeof *libraries };

const rtk_device_library *rtk_library_in_file(const char *path) {
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    const char *suffix = strstr(name, ".so");
    for (size_t i = 0; suffix && i < LIBRARIES; i++)
        for (const char *const *file = libraries[i]->files; *file; file++)
            if (strncmp(*file, name, (size_t)(suffix - name) + strlen(".so")) == 0)
                return libraries[i];
    return NULL;
}

// Each import of each module comes through here, and nearly all fail at their first letter.
static bool has_prefix(const rtk_device_library *library, const char *name) {
    for (const char *const *prefix = library->prefixes; prefix && *prefix; prefix++)
        if (**prefix == *name && strncmp(*prefix, name, strlen(*prefix)) == 0) return true;
    return false;
}

static const rtk_device_row *find_row(const rtk_device_library *library, const char *name) {
    for (size_t low = 0, high = library->row_count; low < high;) {
        size_t middle = (low + high) / 2;
        int order = strcmp(name, library->rows[middle].name);
        if (order == 0) return &library->rows[middle];
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return NULL;
}

static const rtk_device_override *find_override(const rtk_device_library *library,
                                                const char *name) {
    for (const rtk_device_override *const *list = library->overrides; list && *list; list++)
        for (const rtk_device_override *it = *list; it->name; it++)
            if (strcmp(it->name, name) == 0) return it;
    return NULL;
}

const rtk_device_library *rtk_library_of_function(const char *name) {
    const rtk_device_library *likely = NULL;
    for (size_t i = 0; i < LIBRARIES; i++) {
        if (!has_prefix(libraries[i], name)) continue;
        if (find_row(libraries[i], name) || find_override(libraries[i], name)) return libraries[i];
        if (!likely) likely = libraries[i];
    }
    return likely;
}

bool rtk_library_never(void) {
    return false;
}

static void refuse(rtk_device_call *call) {
    rtk_refuse_call(call->function->name, "retake can't record its answer");
}

bool rtk_library_describe(const rtk_device_library *library, const char *name,
                          rtk_device_function *out) {
    const rtk_device_row *row = find_row(library, name);
    const rtk_device_override *own = find_override(library, name);
    *out = (rtk_device_function){.enter = rtk_device_enter, .name = name, .library = library};
    if (!row && !own) {
        out->serve = library->serve_unknown ? library->serve_unknown : refuse;
        return false;
    }
    out->name = row ? row->name : own->name;
    out->serve = own ? own->serve : library->serve ? library->serve : rtk_device_answer;
    out->signature = own && own->signature ? own->signature : row ? row->signature : NULL;
    // In every library's signatures, the second letter is the result's.
    if (out->signature && *out->signature && (out->signature[1] == 'f' || out->signature[1] == 'd'))
        out->enter = rtk_device_enter_real;
    return true;
}
