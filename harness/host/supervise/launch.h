// launch.h: how to start a target: its command line, its environment and its stream.
#ifndef RTK_SUPERVISE_LAUNCH_H
#define RTK_SUPERVISE_LAUNCH_H

#include "common/stream/stream.h"
#include "host/model/run.h"
#include "host/supervise/input.h"

enum {
    RTK_STREAM_DESCRIPTOR = 3, // In the subject.
    RTK_OUTPUT_DESCRIPTOR = 4, // In a debugger, for it to hand on.
    RTK_INPUT_DESCRIPTOR = 5,  // The same.
};

// Said of a program before it runs, or if that can't be told, afterwards.
#define RTK_NOT_BUILT "wasn't built with `retake cc`"

typedef struct rtk_launch {
    rtk_strings argv, environment; // Each ends with NULL.
    const char *folder;            // NULL: this process's own.
    bool attended; // It is a debugger, which gets the terminal and all the time it wants.
    rtk_arena arena;
    rtk_stream *stream;
    size_t stream_size;
    int stream_fd;
    bool has_private_files;
    rtk_feed input; // None until the caller opens it.
} rtk_launch;

// Finds the player that was built or installed with this command. The caller frees the result.
char *rtk_find_builtin_player(rtk_error *error);

// Fills in the request's spans; `choices` may be NULL. The strings are borrowed. False, with errno
// set, if the stream can't be made. Whatever it returns, call rtk_launch_free.
bool rtk_launch_prepare(rtk_launch *launch, const char *executable, const rtk_target *target,
                        const rtk_request *request, const rtk_choices *choices,
                        const rtk_plan *plan);
void rtk_launch_free(rtk_launch *launch);

#endif
