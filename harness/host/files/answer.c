// answer.c: handles the harness's own requests to the server, leaves to the kernel each call that
// no private change bears on, and hands the rest to the serving functions.
#include "host/files/answer.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/syscall.h>

#include "host/files/baseline.h"
#include "host/files/filter.h"

static long obey(rtk_trapped_call *call, int order, uint64_t which) {
    rtk_view *view = call->view;
    bool keeps = order == RTK_FILES_KEEP;
    if (which >= RTK_BASELINES || which + !keeps > view->depth) return -EINVAL;
    // Those that were here before only wait for the runs.
    memset(call->session->recent, 0, sizeof call->session->recent);
    call->session->is_busy = true;
    bool ok = (keeps ? rtk_baseline_keep : rtk_baseline_rewind)(view, (rtk_baseline)which);
    call->session->is_busy = false;
    if (ok) return 0;
    rtk_text_printf(&call->session->refusal,
                    "retake can't keep the files that each run starts from in $TMPDIR: %s",
                    strerror(errno));
    return RTK_REFUSED;
}

static void note_opener(rtk_file_session *session, pid_t thread) {
    for (size_t i = 0; i < RTK_RECENT_THREADS; i++)
        if (session->recent[i] == thread) return;
    session->recent[session->next_recent++ % RTK_RECENT_THREADS] = thread;
}

static bool only_reads(const rtk_call_type *type, const struct seccomp_data *data) {
    if (type->effect != RTK_CALL_OPENS) return type->effect == RTK_CALL_READS;
    return !(data->args[rtk_call_argument(type, 'f')] & (O_ACCMODE | O_CREAT | O_TRUNC));
}

long rtk_answer(rtk_trapped_call *call, const struct seccomp_data *data) {
    if (data->nr < 0) return RTK_LEAVE_TO_KERNEL;
    if (data->arch != RTK_OWN_ABI || data->nr >= RTK_FIRST_X32_CALL) {
        if (!call->session->refusal.size)
            rtk_describe_refusal("the kernel as a 32-bit program", "",
                                 "retake follows only 64-bit calls", &call->session->refusal);
        return RTK_REFUSED;
    }
    call->type = rtk_call_type_of(data->nr);
    if (!call->type) return RTK_LEAVE_TO_KERNEL;
    int first = (int)data->args[0];
    if (data->nr == SYS_faccessat && (first == RTK_FILES_KEEP || first == RTK_FILES_REWIND))
        return obey(call, first, data->args[2]);

    if (call->type->effect == RTK_CALL_OPENS) note_opener(call->session, call->caller.thread);
    if (!call->view->differs && only_reads(call->type, data)) return RTK_LEAVE_TO_KERNEL;
    long error = rtk_call_decode(call, data);
    return error ? error : call->type->serve(call);
}
