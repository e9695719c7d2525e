// early.c: finds the host's stream with no help from libc.
#include "subject/base/early.h"

#include "common/stream/stream.h"

long rtk_early_stream_descriptor(char **environment) {
    static const char name[] = RTK_STREAM_VARIABLE "=";
    for (; *environment; environment++) {
        size_t same = 0;
        while (name[same] && (*environment)[same] == name[same]) same++;
        if (name[same]) continue;
        long descriptor = 0;
        for (const char *at = *environment + same; *at >= '0' && *at <= '9'; at++)
            descriptor = descriptor * 10 + (*at - '0');
        return descriptor;
    }
    return -1;
}
