// subsystems.c: starts and stops SDL. Its timer thread runs the game's code, and so is inside
// control; every device is outside. Only a live game gets the real devices.
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "subject/base/format.h"
#include "subject/model/crashes.h"
#include "subject/model/platform.h"
#include "subject/play/devices.h"
#include "subject/play/sdl2/device.h"
#include "subject/sched/backend.h"

enum { TIMER = 0x1, AUDIO = 0x10, VIDEO = 0x20, EVENTS = 0x4000 };

enum { OVERRIDE = 2, STEPS_OF_A_QUIT = 1 << 16 };

uint32_t SDL_GetTicks(void);
const char *SDL_GetHint(const char *name);

bool rtk_device_is_headless;

// The variable comes back as it was, since the game may read it too.
typedef struct stand_in {
    const char *name;
    bool is_set, had_value;
    char value[64];
} stand_in;

static stand_in use_driver(const rtk_device_call *call, const char *name, const char *driver) {
    const char *value = getenv(name);
    stand_in it = {name, !rtk_run.is_live && (rtk_run.is_play || !value), value != NULL, ""};
    if (value) rtk_format(it.value, sizeof it.value, "%s", value);
    rtk_thread *self = rtk_leave_control();
    if (it.is_set) setenv(name, driver, 1);
    rtk_self = self;
    const char *hint = it.is_set ? (const char *)RTK_SDL_DO(call, GetHint, name) : NULL;
    if (hint && strcmp(hint, driver) != 0) // The game has overridden the variable.
        RTK_SDL_DO(call, SetHintWithPriority, name, driver, OVERRIDE);
    return it;
}

static void put_back(const stand_in *it) {
    if (!it->is_set) return;
    rtk_thread *self = rtk_leave_control();
    (void)(it->had_value ? setenv(it->name, it->value, 1) : unsetenv(it->name));
    rtk_self = self;
}

void rtk_devices_prepare(void) {
    rtk_imports_look(false);
    if (!dlopen("libSDL2-2.0.so.0", RTLD_LAZY | RTLD_NOLOAD)) {
        dlerror();
        return;
    }
    static const char *const libraries[] = {"libudev.so.1", "libdbus-1.so.3"};
    for (size_t i = 0; i < sizeof libraries / sizeof *libraries; i++)
        if (!dlopen(libraries[i], RTLD_NOW)) dlerror();
    // SDL3 copies the environment at its first use. Under control, the size of that would show in
    // the steps, and in every later address.
    if (rtk_sdl_in_use() == RTK_SDL_2_ON_3) RTK_REAL(SDL_GetHint)("SDL_VIDEODRIVER");
}

// SDL shares a pixel format among all its users. Whether the game's first use of one allocated
// would otherwise depend on the driver, and so would each later address.
static void hold_formats(const rtk_device_call *call) {
    static const uint32_t formats[] = {0x15130f02, 0x15151002, 0x15551002, 0x17101803, 0x17401803,
                                       0x16161804, 0x16261804, 0x16561804, 0x16661804, 0x16362004,
                                       0x16462004, 0x16762004, 0x16862004, 0x16372004};
    static bool are_held;
    for (size_t i = 0; !are_held && i < sizeof formats / sizeof *formats; i++)
        RTK_SDL_DO(call, AllocFormat, formats[i]);
    are_held = true;
}

// Makes the call with dummy drivers, where nobody is playing, and returns its recorded status.
static int start_devices(rtk_device_call *call, bool has_video) {
    // SDL's clock starts at its first use, which must see the virtual time.
    RTK_REAL(SDL_GetTicks)();
    stand_in video = use_driver(call, "SDL_VIDEODRIVER", "dummy");
    stand_in audio = use_driver(call, "SDL_AUDIODRIVER", "dummy");
    const char *driver = getenv("SDL_VIDEODRIVER");
    if (has_video)
        rtk_device_is_headless = !rtk_run.is_live && driver && strcmp(driver, "dummy") == 0;
    // A display's threads need real threads to serve.
    if (has_video && rtk_backend_in_use == &rtk_backend_fibers &&
        (!driver || strcmp(driver, "dummy") != 0))
        rtk_run_ask_for_threads("opens a display");
    RTK_SDL_DO(call, ClearError); // This thread's buffer for errors is then the same in every run.
    if (rtk_run.is_play) hold_formats(call);
    rtk_device_invoke(call);
    put_back(&audio);
    put_back(&video);
    int status = (int)call->result.low;
    rtk_tape_value(RTK_SOURCE("SDL_Init"), &status, sizeof status);
    if (status != 0 || (int)call->result.low == 0) return status;
    rtk_run_give_up("SDL started for the player, but not here: %s",
                    (const char *)RTK_SDL_DO(call, GetError));
}

// On SDL3 the timer thread starts with the first timer, and the subsystem is only a count. Starting
// that also copies the environment, whose size mustn't show in the steps.
static void invoke_for_timers(rtk_device_call *call) {
    (rtk_sdl_in_use() == RTK_SDL_2_ON_3 ? rtk_device_invoke : rtk_device_invoke_inside)(call);
}

static void init(rtk_device_call *call) {
    uint32_t flags = (uint32_t)call->words[0], devices = flags & ~TIMER;
    if (rtk_tape_plays()) devices = (devices & VIDEO) | (devices ? EVENTS : 0);
    // This call leaves control even if it starts no device, since SDL's first start connects to
    // D-Bus.
    call->words[0] = devices;
    int status = start_devices(call, flags & VIDEO);
    if (status == 0 && devices) rtk_events_start();
    call->words[0] = TIMER;
    call->result.low = status;
    if (status == 0 && (flags & TIMER)) invoke_for_timers(call);
}

static void init_video(rtk_device_call *call) {
    if (rtk_tape_plays()) call->words[0] = 0;
    call->result.low = start_devices(call, true);
    if (call->result.low == 0) rtk_events_start();
}

static void init_audio(rtk_device_call *call) {
    if (rtk_tape_plays()) call->words[0] = 0;
    call->result.low = start_devices(call, false);
}

static void stop_timers(const rtk_device_call *call) {
    static rtk_device_function quit = {.name = "SDL_QuitSubSystem", .library = &rtk_library_sdl2};
    invoke_for_timers(&(rtk_device_call){call->self, call->pc, &quit, .words = {TIMER}});
}

static void quit_subsystems(rtk_device_call *call) {
    uint32_t flags = (uint32_t)call->words[0];
    if (flags & TIMER) stop_timers(call);
    call->words[0] = flags & (rtk_tape_plays() ? VIDEO : ~(uint32_t)TIMER);
    rtk_device_invoke(call);
    bool has_events = (uint32_t)RTK_SDL_DO(call, WasInit, EVENTS) != 0;
    rtk_tape_value(RTK_SOURCE("SDL_QuitSubSystem events"), &has_events, sizeof has_events);
    if (!has_events && (flags & ~TIMER)) rtk_events_stop();
    if (!(flags & AUDIO)) return;
    bool has_audio = (uint32_t)RTK_SDL_DO(call, WasInit, AUDIO) != 0;
    rtk_tape_value(RTK_SOURCE("SDL_QuitSubSystem"), &has_audio, sizeof has_audio);
    if (!has_audio) rtk_audio_close_all(call);
}

static void quit_audio(rtk_device_call *call) {
    rtk_audio_close_all(call);
    rtk_device_invoke(call);
}

// SDL3 joins its timer thread only in SDL_Quit itself, which must therefore run under control. So
// the devices are stopped first. SDL counts up to 255 starts of each.
static void quit_on_sdl3(rtk_device_call *call) {
    uint32_t started;
    for (int i = 0; i < UINT8_MAX && (started = (uint32_t)RTK_SDL_DO(call, WasInit, 0)); i++)
        RTK_SDL_DO(call, QuitSubSystem, started);
    // How much there is to free depends on the devices, so a play counts a fixed number of steps.
    uint64_t last_step = call->self->steps + STEPS_OF_A_QUIT;
    rtk_device_invoke_inside(call);
    if (rtk_run.is_play) rtk_platform_pad_steps(call->self, last_step);
}

static void quit(rtk_device_call *call) {
    rtk_audio_close_all(call);
    while ((uint32_t)RTK_SDL_DO(call, WasInit, TIMER)) stop_timers(call);
    rtk_events_stop();
    if (rtk_sdl_in_use() == RTK_SDL_2_ON_3 && rtk_sdl_has_timers)
        quit_on_sdl3(call);
    else
        rtk_device_invoke(call);
    rtk_sdl_has_timers = false;
}

// SDL keeps the first answer, which a device may have got from the real machine.
static void count_processors(rtk_device_call *call) {
    call->result.low = sysconf(_SC_NPROCESSORS_ONLN);
}

// SDL's own handler would ask in a dialog or on the terminal, unless SDL_ASSERT has the answer.
static void report_assertion(rtk_device_call *call) {
    const struct {
        int always_ignore;
        unsigned count;
        const char *condition;
    } *data = (const void *)call->words[0];
    const char *answer = getenv("SDL_ASSERT");
    if (RTK_SDL_DO(call, GetAssertionHandler) == RTK_SDL_DO(call, GetDefaultAssertionHandler) &&
        !(answer && strstr(answer, "ignore")))
        rtk_fail_assertion(call->self, data->condition, call->pc);
    rtk_device_invoke_inside(call);
}

RTK_SDL(ReportAssertion, report_assertion);
RTK_SDL(Init, init);
RTK_SDL(InitSubSystem, init);
RTK_SDL(VideoInit, init_video);
RTK_SDL(AudioInit, init_audio);
RTK_SDL(QuitSubSystem, quit_subsystems);
RTK_SDL(AudioQuit, quit_audio);
RTK_SDL(Quit, quit);
RTK_SDL(GetCPUCount, count_processors);
RTK_SDL_AS(VideoQuit, "p");
RTK_SDL_AS(WasInit, "A");
