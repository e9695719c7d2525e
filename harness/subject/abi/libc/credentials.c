// credentials.c: gives the kernel the real process id, and the program the one that it knows.
#include "subject/abi/libc/credentials.h"

#include <string.h>

#include "subject/model/identity.h"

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

const struct msghdr *rtk_credentials_for_kernel(const struct msghdr *message,
                                                rtk_credentials_copy *copy) {
    size_t size = message && message->msg_control ? message->msg_controllen : 0;
    if (!size || size > sizeof copy->control) return message;
    copy->message = *message;
    copy->message.msg_control = memcpy(copy->control, message->msg_control, size);
    translate(&copy->message, rtk_identity_real_process);
    return &copy->message;
}

void rtk_credentials_translate(struct msghdr *message) {
    if (message->msg_control) translate(message, rtk_identity_seen);
}

void rtk_credentials_translate_peer(struct ucred *peer, socklen_t size) {
    if (size == sizeof *peer) peer->pid = rtk_identity_seen(peer->pid);
}
