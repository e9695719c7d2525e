// credentials.c: gives the kernel the real process id, and the program the one that it knows.
#include "subject/abi/libc/credentials.h"

#include <string.h>

#include "subject/base/system.h"
#include "subject/model/identity.h"

enum { LARGEST_CONTROL = 4096 };

static void translate(struct msghdr *message, pid_t (*translated)(pid_t)) {
    for (struct cmsghdr *part = CMSG_FIRSTHDR(message); part; part = CMSG_NXTHDR(message, part)) {
        struct ucred sender;
        size_t room =
            (size_t)((char *)message->msg_control + message->msg_controllen - (char *)part);
        if (part->cmsg_level != SOL_SOCKET || part->cmsg_type != SCM_CREDENTIALS ||
            room < CMSG_LEN(sizeof sender))
            continue;
        memcpy(&sender, CMSG_DATA(part), sizeof sender);
        sender.pid = translated(sender.pid);
        memcpy(CMSG_DATA(part), &sender, sizeof sender);
    }
}

ssize_t rtk_credentials_send(int socket, const struct msghdr *message, int flags) {
    size_t size = message && message->msg_control ? message->msg_controllen : 0;
    if (!size || size > LARGEST_CONTROL) return RTK_REAL(sendmsg)(socket, message, flags);
    struct cmsghdr control[size / sizeof(struct cmsghdr) + 1];
    struct msghdr copy = *message;
    copy.msg_control = memcpy(control, message->msg_control, size);
    translate(&copy, rtk_identity_real_process);
    return RTK_REAL(sendmsg)(socket, &copy, flags);
}

void rtk_credentials_translate(struct msghdr *message) {
    if (message->msg_control) translate(message, rtk_identity_seen);
}

int getsockopt(int socket, int level, int name, void *out, socklen_t *size) {
    int result = RTK_REAL(getsockopt)(socket, level, name, out, size);
    if (result == 0 && level == SOL_SOCKET && name == SO_PEERCRED && *size == sizeof(struct ucred))
        ((struct ucred *)out)->pid = rtk_identity_seen(((struct ucred *)out)->pid);
    return result;
}
