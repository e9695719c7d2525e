// gdb.c: the subject must not be able to tell. It gets the same environment, and still writes to a
// pipe: on a terminal, stdio and test frameworks would take other paths, and other steps.
#include "host/supervise/gdb.h"

#include <string.h>
#include <unistd.h>

#include "host/base/words.h"
#include "host/binary/symbols.h"
#include "host/supervise/environment.h"

_Static_assert(RTK_OUTPUT_DESCRIPTOR == 4 && RTK_INPUT_DESCRIPTOR == 5,
               "the redirections spell them out");

// The rule for the user's frames is that of symbols.c.
static const char helpers[] =
    "import fnmatch, os\n"
    "def retake_is_own(frame):\n"
    "    return any('section " RTK_OWN_SECTION
    "' in gdb.execute('info symbol %d' % at, False, True)\n"
    "               for at in (frame.pc(), frame.pc() - 1))\n"
    "def retake_is_users(frame):\n"
    "    table, library = frame.find_sal().symtab, gdb.solib_name(frame.pc()) or ''\n"
    "    if not table or library.startswith(('/lib', '/usr/lib')):\n"
    "        return False\n"
    "    path = os.path.normpath(table.fullname())\n"
    "    return not retake_is_own(frame) and not any(\n"
    "        fnmatch.fnmatchcase(path, pattern) for pattern in retake_system_sources)\n"
    "def retake_go_up():\n"
    "    frame = gdb.newest_frame()\n"
    "    while frame and not retake_is_users(frame):\n"
    "        frame = frame.older()\n"
    "    if frame:\n"
    "        frame.select()\n"
    "        gdb.execute('frame')\n"
    "    else:\n"
    "        print('This thread is in none of your source; try `thread apply all bt`.')\n"
    "    return frame\n";

static const char at_each_stop[] =
    // The harness's handlers make findings of these.
    "gdb.execute('handle SIGSEGV SIGBUS SIGFPE SIGILL SIGABRT nostop noprint pass')\n"
    "gdb.breakpoints()[-1].commands = 'silent\\npython retake_go_up()'\n";

void rtk_put_gdb_script(rtk_text *out, const char *rest) {
    rtk_text_puts(out, "python retake_system_sources = [");
    for (const char *const *pattern = rtk_system_sources; *pattern; pattern++)
        rtk_text_printf(out, "'%s', ", *pattern);
    rtk_text_printf(out, "]\n%s%s", helpers, rest);
}

typedef struct script {
    rtk_strings argv;
    rtk_arena *arena;
} script;

// Releases the text.
static void add_text(script *it, rtk_text *command) {
    RTK_PUSH(&it->argv, "-ex");
    RTK_PUSH(&it->argv, rtk_arena_copy(it->arena, command->bytes, command->size));
    rtk_text_free(command);
}

static void add(script *it, const char *start, const char *rest) {
    rtk_text command = {0};
    rtk_text_printf(&command, "%s%s", start, rest);
    add_text(it, &command);
}

static void add_plain(script *it, const char *command) {
    add(it, command, "");
}

static bool holds(const char *const *variables, const char *variable) {
    for (; *variables; variables++)
        if (strcmp(*variables, variable) == 0) return true;
    return false;
}

// Only the differences are spelt out, since anyone may read a command line.
static void add_environment(script *it, const char *const *gdbs, const char *const *subjects) {
    add_plain(it, "unset environment LINES");
    add_plain(it, "unset environment COLUMNS");
    for (const char *const *variable = gdbs; *variable; variable++)
        if (!holds(subjects, *variable))
            add(it, "unset environment ",
                rtk_arena_copy(it->arena, *variable, strcspn(*variable, "=")));
    for (const char *const *variable = subjects; *variable; variable++)
        if (!holds(gdbs, *variable)) add(it, "set environment ", *variable);
}

static void add_arguments(script *it, const char *const *arguments, bool has_input) {
    rtk_text command = {0};
    rtk_text_puts(&command, "set args");
    for (; *arguments; arguments++) {
        rtk_text_puts(&command, " '");
        rtk_put_in_shell_quotes(&command, *arguments, "");
        rtk_text_puts(&command, "'");
    }
    // Opened anew, so that each `run` reads it from its start.
    rtk_text_puts(&command, has_input ? " </proc/self/fd/5 5<&-" : " </dev/null");
    rtk_text_puts(&command, " >&4 2>&4 4>&-");
    add_text(it, &command);
}

static void add_stop(script *it, size_t passed) {
    add_plain(it, "break " RTK_STOP_FUNCTION);
    rtk_text command = {0};
    if (passed) {
        rtk_text_printf(&command, "ignore $bpnum %zu", passed);
        add_text(it, &command);
    }
    rtk_put_gdb_script(&command, at_each_stop);
    add_text(it, &command);
}

void rtk_launch_in_gdb(rtk_launch *launch, const rtk_debugger *debugger) {
    rtk_strings environment = {0};
    for (char **variable = environ; *variable; variable++) RTK_PUSH(&environment, *variable);
    rtk_environment_set(&environment, "SHELL=/bin/sh"); // gdb starts the subject through it.
    RTK_PUSH(&environment, NULL);

    script it = {.arena = &launch->arena};
    RTK_PUSH(&it.argv, debugger->path);
    RTK_PUSH(&it.argv, "-q");
    add_plain(&it, "set startup-with-shell on");
    add_plain(&it, "set print thread-events off");
    add_plain(&it, "set confirm off"); // To quit, or to start again, loses nothing.
    if (launch->folder) add(&it, "set cwd ", launch->folder);
    add_environment(&it, environment.items, launch->environment.items);
    add_arguments(&it, launch->argv.items + 1, launch->input.descriptor >= 0);
    add_stop(&it, debugger->passed_stops);
    add_plain(&it, "run");
    RTK_PUSH(&it.argv, launch->argv.items[0]);
    RTK_PUSH(&it.argv, NULL);

    free(launch->argv.items);
    free(launch->environment.items);
    launch->argv = it.argv;
    launch->environment = environment;
    launch->folder = NULL;
    launch->attended = true;
    launch->stream->request.stop_frame = debugger->frame;
    launch->stream->request.kinds_not_to_stop_at = debugger->passed_kinds;
}
