// session.c: gdb reaches the server through a socket in a folder that only this user can enter. A
// port would let any user of the machine run code as this one.
#include "host/gdb/session.h"

#include <errno.h>
#include <poll.h>
#include <spawn.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include "host/gdb/server.h"

// Follows the script of supervise/gdb.h.
static const char commands[] =
    "import itertools\n"
    "def retake_on_stop(event):\n"
    "    if retake_is_own(gdb.newest_frame()) and not retake_go_up():\n"
    // Or else `break 12` would mean a line of retake's.
    "        try:\n"
    "            gdb.execute('list main', False, True)\n"
    "        except gdb.error:\n"
    "            pass\n"
    // Without retake's frames on top of a stack, `bt 1` tells where the program is.
    "class RetakeHideFrames:\n"
    "    name, priority, enabled = 'retake', 100, True\n"
    "    def hides(self, frame):\n"
    "        return retake_is_own(frame) or frame.type() == gdb.SIGTRAMP_FRAME\n"
    "    def filter(self, frames):\n"
    "        frames, top = iter(frames), []\n"
    "        for frame in itertools.islice(frames, 64):\n"
    "            top.append(frame)\n"
    "            if retake_is_users(frame.inferior_frame()):\n"
    "                top = [it for it in top if not self.hides(it.inferior_frame())]\n"
    "                break\n"
    "        return map(self.rename, itertools.chain(top, frames))\n"
    // Under a filter, gdb would add the parameters' types to a C++ function's name.
    "    def rename(self, frame):\n"
    "        if frame.inferior_frame().function():\n"
    "            frame.function = frame.inferior_frame().name\n"
    "        return frame\n"
    "gdb.frame_filters['retake'] = RetakeHideFrames()\n"
    "gdb.events.stop.connect(retake_on_stop)\n"
    "class RetakeGoToFrame(gdb.Command):\n"
    "    'goto-frame N: go to the start of the game\\'s frame N, earlier or later.'\n"
    "    def invoke(self, number, from_tty):\n"
    "        try:\n"
    "            gdb.execute('monitor frame %d' % gdb.parse_and_eval(number))\n"
    "        except gdb.error:\n"
    "            raise gdb.GdbError('goto-frame takes the number of a frame.')\n"
    "        gdb.execute('continue')\n"
    "RetakeGoToFrame('goto-frame', gdb.COMMAND_RUNNING)\n"
    "retake_on_stop(None)\n"
    "if not retake_is_own(gdb.newest_frame()):\n"
    "    retake_go_up()\n";

static int spawn_gdb(const rtk_subject *subject, const char *socket_path, pid_t *out) {
    rtk_text connect = {0}, search = {0}, script = {0};
    rtk_text_printf(&connect, "target extended-remote %s", socket_path);
    rtk_text_printf(&search, "set solib-search-path %s",
                    subject->target.folder ? subject->target.folder : ".");
    rtk_put_gdb_script(&script, commands);
    const char *const lines[] = {
        "set confirm off", // To quit, or to start again, loses nothing.
        "set print thread-events off",
        "set print symbol-loading off",
        "set remotetimeout 3600",
        "set sysroot",
        search.bytes,
        "set suppress-cli-notifications on", // The first stop is within retake.
        connect.bytes,
        "set suppress-cli-notifications off",
        script.bytes,
    };
    rtk_strings argv = {0};
    RTK_PUSH(&argv, subject->debugger->path);
    RTK_PUSH(&argv, "-q");
    for (size_t i = 0; i < RTK_COUNT(lines); i++) {
        RTK_PUSH(&argv, "-ex");
        RTK_PUSH(&argv, lines[i]);
    }
    RTK_PUSH(&argv, subject->executable);
    RTK_PUSH(&argv, NULL);
    int status = posix_spawn(out, argv.items[0], NULL, NULL, (char **)argv.items, environ);
    free((void *)argv.items);
    rtk_text_free(&connect);
    rtk_text_free(&search);
    rtk_text_free(&script);
    return status;
}

// Returns -1 if gdb exits first.
static int await_connection(int listener, pid_t gdb) {
    enum { LOOK_EVERY_MS = 50 };
    for (siginfo_t end = {0}; !end.si_pid; waitid(P_PID, gdb, &end, WEXITED | WNOHANG | WNOWAIT))
        if (poll(&(struct pollfd){listener, POLLIN, 0}, 1, LOOK_EVERY_MS) > 0)
            return accept4(listener, NULL, NULL, SOCK_CLOEXEC);
    return -1;
}

bool rtk_gdb_session(rtk_history *history, const rtk_subject *subject, rtk_error *error) {
    char folder[] = P_tmpdir "/retake-gdb-XXXXXX"; // $TMPDIR may be too long for a socket's path.
    if (!mkdtemp(folder))
        return rtk_fail(error, P_tmpdir, RTK_NOWHERE, "can't make a folder: %s", strerror(errno));
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s/socket", folder);
    int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    bool listens = listener >= 0 && !bind(listener, (struct sockaddr *)&address, sizeof address) &&
                   !listen(listener, 1);
    pid_t gdb = 0;
    int status = listens ? spawn_gdb(subject, address.sun_path, &gdb) : errno;
    // Ctrl-C is meant for gdb, and gdb may quit in the middle of a reply.
    sighandler_t on_interrupt = signal(SIGINT, SIG_IGN), on_pipe = signal(SIGPIPE, SIG_IGN);
    int connection = status == 0 ? await_connection(listener, gdb) : -1;
    if (listener >= 0) close(listener);
    unlink(address.sun_path);
    rmdir(folder);
    if (connection >= 0) {
        rtk_gdb_serve(history, subject->debugger->frame, connection, connection);
        close(connection);
    }
    if (status == 0) TEMP_FAILURE_RETRY(waitpid(gdb, NULL, 0));
    signal(SIGINT, on_interrupt);
    signal(SIGPIPE, on_pipe);
    return status == 0 ||
           rtk_fail(error, NULL, RTK_NOWHERE, "can't start gdb: %s", strerror(status));
}
