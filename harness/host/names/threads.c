// threads.c: std::thread and other libraries start a function of their own, so there the thread's
// function is the user's outermost on its stack.
#include "host/names/threads.h"

#include <string.h>

void rtk_put_function_plainly(rtk_text *out, const char *function) {
    // clang calls a lambda's class $_0, unless other files can see it.
    const char *lambda = strstr(function, "{lambda"), *numbered = strstr(function, "$_");
    if (!lambda || (numbered && numbered < lambda)) lambda = numbered;
    if (!lambda) return rtk_text_puts(out, function);
    rtk_text_puts(out, "a lambda");
    size_t size = lambda - function > 2 ? (size_t)(lambda - function) - 2 : 0;
    const char *parameters = size ? memchr(function + 1, '(', size - 1) : NULL;
    if (parameters) size = (size_t)(parameters - function);
    if (size) rtk_text_printf(out, " in %.*s", (int)size, function);
}

// NULL if the site has too many callers to hold them all.
static const char *outermost_of(const rtk_site *site, bool is_whole) {
    size_t calls = 0;
    const char *function = NULL;
    for (const rtk_caller *it = site->callers; it < site->callers + site->caller_count; it++) {
        calls += !it->inlined;
        if (it->owner == RTK_OWNER_USER) function = it->place.function;
    }
    // What a thread has captured, and its thread-local objects, are destroyed outside its function.
    bool is_known = function && (is_whole || calls < RTK_MAX_CALLERS) && !strstr(function, "::~");
    return is_known ? function : NULL;
}

static const char *given_function(rtk_run_result *run, rtk_debug_files *files,
                                  const rtk_scene *scene, uint64_t start) {
    const rtk_module *module = scene ? rtk_scene_module_at(scene, start) : NULL;
    if (!module) return NULL;
    rtk_site site = {.callers = &(rtk_caller){module->path, .offset = start - module->bias + 1},
                     .caller_count = 1};
    rtk_resolve_site(run, &site, files);
    const rtk_caller *outermost = &site.callers[site.caller_count - 1];
    return outermost->owner == RTK_OWNER_USER ? outermost->place.function : NULL;
}

void rtk_name_origins(rtk_run_result *run, rtk_debug_files *files, rtk_finding *finding) {
    for (rtk_origin *it = finding->origins; it < finding->origins + finding->origin_count; it++) {
        rtk_resolve_site(run, &it->started, files);
        const char *function = given_function(run, files, finding->scene, it->start);
        for (const rtk_site *site = finding->sites;
             !function && site < finding->sites + finding->site_count; site++)
            if (strcmp(site->thread, it->thread) == 0 &&
                !(site->note && strstr(site->note, "on fiber")))
                function = outermost_of(site, false);
        if (!function) {
            rtk_resolve_site(run, &it->outermost, files);
            function = outermost_of(&it->outermost, true);
        }
        rtk_text name = {0};
        if (function) rtk_put_function_plainly(&name, function);
        it->function = rtk_run_keep(run, name.bytes);
        rtk_text_free(&name);
    }
}
