// other_layers.c: what a platform layer may use beside X and GL, and how retake keeps it to those.
#include <link.h>
#include <string.h>

#include "subject/play/device/library.h"
#include "subject/play/devices.h"
#include "subject/play/sdl3/environment.h"
#include "subject/play/x11/connection.h"

bool rtk_devices_are_for_game(void) {
    if (rtk_run.is_play || rtk_x_newest_connection() || rtk_sdl3_is_linked_in()) return true;
    for (const struct link_map *module = _r_debug.r_map; module; module = module->l_next)
        if (strstr(module->l_name, "/libSDL3.so")) return true;
    return false;
}

// A GL driver needs several of these, and so has loaded them only in a live game. Under control,
// the game's own dlopen of one would then allocate less than in a replay.
const rtk_device_library rtk_library_x = {
    .files = RTK_LIST("libX11.so", "libX11-xcb.so", "libXext.so", "libXi.so", "libXrandr.so",
                      "libXrender.so", "libXfixes.so", "libXcursor.so", "libXinerama.so",
                      "libXxf86vm.so", "libXss.so", "libXtst.so", "libxcb.so", "libxcb-shm.so",
                      "libxcb-randr.so", "libxcb-xfixes.so", "libxcb-present.so", "libxcb-sync.so",
                      "libxcb-xkb.so", "libxkbcommon.so", "libxkbcommon-x11.so"),
    .runs_inside = true,
};

static void find_no_compositor(rtk_device_call *call) {
    call->result.low = 0;
    if (rtk_run.is_play && !rtk_x_newest_connection()) rtk_run.doubt = rtk_x_wayland_doubt;
}

const char rtk_x_wayland_doubt[] =
    "the game asked for Wayland, which retake doesn't record, and didn't fall back on X11; build "
    "its "
    "platform layer with X11 too, which a Wayland desktop serves through XWayland";

// Each layer falls back on X11 without Wayland, and does without the desktop's bus.
const rtk_device_library rtk_library_desktop = {
    .files = RTK_LIST("libwayland-client.so", "libwayland-egl.so", "libwayland-cursor.so",
                      "libdecor-0.so", "libdbus-1.so"),
    .prefixes = RTK_LIST("wl_display_connect"),
    .overrides = RTK_OVERRIDES(
        ((const rtk_device_override[]){{"wl_display_connect", .serve = find_no_compositor}, {0}})),
    .is_hidden = true,
};

static bool is_no_play(void) {
    return !rtk_run.is_play;
}

static void refuse_vulkan(rtk_device_call *call) {
    rtk_run_give_up("the game draws with Vulkan (it called %s), and retake records only OpenGL and "
                    "drawing in software; choose one of those in the game's settings",
                    call->function->name);
}

static void find_function(rtk_device_call *call) {
    call->result.low = rtk_library_stub(&rtk_library_vulkan, (const char *)call->words[1], NULL);
}

// A game may only ask whether there is Vulkan, and then draw with GL. So the refusal waits until it
// does more.
static void list_extensions(rtk_device_call *call) {
    enum { COUNT = 3, INCOMPLETE = 5 };
    static const struct extension {
        char name[256];
        uint32_t version;
    } offered[COUNT] = {
        {"VK_KHR_surface", 25}, {"VK_KHR_xlib_surface", 6}, {"VK_KHR_xcb_surface", 6}};
    uint32_t *count = (uint32_t *)call->words[1];
    void *out = (void *)call->words[2];
    if (!out || *count > COUNT) *count = COUNT;
    if (out) memcpy(out, offered, *count * sizeof *offered);
    call->result.low = *count < COUNT ? INCOMPLETE : 0;
}

const rtk_device_library rtk_library_vulkan = {
    .files = RTK_LIST("libvulkan.so.1"),
    .prefixes = RTK_LIST("vk"),
    .overrides = RTK_OVERRIDES(((const rtk_device_override[]){
        {"vkGetInstanceProcAddr", .serve = find_function},
        {"vkEnumerateInstanceExtensionProperties", .serve = list_extensions},
        {0}})),
    .serve_unknown = refuse_vulkan,
    .is_real = is_no_play,
    .stands_aside = is_no_play,
};
