// piped_streams.c: stdio on the run's own pipes and sockets. libc would read and write those
// unseen, and wait in the kernel. So fdopen makes a custom stream, whose functions are the shims.
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "subject/abi/libc/streams.h"
#include "subject/model/descriptors.h"

static int descriptor_in(void *cookie) {
    return (int)(intptr_t)cookie;
}

static ssize_t fill(void *cookie, char *out, size_t size) {
    return read(descriptor_in(cookie), out, size);
}

// libc takes a short count for an error.
static ssize_t drain(void *cookie, const char *bytes, size_t size) {
    size_t done = 0;
    for (ssize_t part; done < size; done += (size_t)part)
        if ((part = write(descriptor_in(cookie), bytes + done, size - done)) < 0) break;
    return (ssize_t)done;
}

static int seek(void *cookie, off64_t *offset, int origin) {
    *offset = lseek(descriptor_in(cookie), *offset, origin);
    return *offset < 0 ? -1 : 0;
}

static int finish(void *cookie) {
    return close(descriptor_in(cookie));
}

static bool allows(int descriptor, const char *mode) {
    long access = RTK_SYSCALL(SYS_fcntl, descriptor, F_GETFL) & O_ACCMODE;
    if (access == O_RDWR) return true;
    return !strchr(mode, '+') && access == (*mode == 'r' ? O_RDONLY : O_WRONLY);
}

FILE *fdopen(int descriptor, const char *mode) {
    if (!rtk_self || !rtk_descriptors_is_own(descriptor) || !allows(descriptor, mode))
        return RTK_REAL(fdopen)(descriptor, mode);
    // fopencookie finds a `+` only just after the first letter.
    char plain_mode[] = {*mode, strchr(mode, '+') ? '+' : '\0', '\0'};
    FILE *stream = RTK_REAL(fopencookie)((void *)(intptr_t)descriptor, plain_mode,
                                         (cookie_io_functions_t){fill, drain, seek, finish});
    if (stream) rtk_stream_add_custom(stream, descriptor);
    return stream;
}

// A forked child needs the answer too, so this holds outside control.
int fileno(FILE *stream) {
    int descriptor = rtk_is_in_device ? -1 : rtk_stream_descriptor(stream);
    return descriptor >= 0 ? descriptor : RTK_REAL(fileno)(stream);
}

int fileno_unlocked(FILE *stream) __attribute__((alias("fileno")));
