// rights.c: the kernel gives the receiver a new number, which is matched to a description in
// flight.
#include "subject/model/descriptors/rights.h"

#include <fcntl.h>
#include <string.h>

#include "subject/base/memory.h"
#include "subject/run/effects.h"

struct rtk_rights {
    rtk_rights *next;
    rtk_description *description;
    long access_mode; // Tells apart the ends of a pipe, which have one inode.
};

static long access_mode_of(int number) {
    return RTK_SYSCALL(SYS_fcntl, number, F_GETFL) & O_ACCMODE;
}

static void for_each_number(rtk_rights **queue, const struct msghdr *message,
                            void (*visit)(rtk_rights **queue, int number)) {
    if (!message->msg_control) return;
    for (struct cmsghdr *part = CMSG_FIRSTHDR(message); part;
         part = CMSG_NXTHDR((struct msghdr *)message, part)) {
        if (part->cmsg_level != SOL_SOCKET || part->cmsg_type != SCM_RIGHTS) continue;
        rtk_depend(0, RTK_EFFECT_UNKNOWN);
        for (size_t at = 0; CMSG_LEN(at + sizeof(int)) <= part->cmsg_len; at += sizeof(int)) {
            int number;
            memcpy(&number, CMSG_DATA(part) + at, sizeof number);
            visit(queue, number);
        }
    }
}

static void depart(rtk_rights **queue, int number) {
    rtk_description *it = rtk_description_of(number);
    if (!it) return;
    while (*queue) queue = &(*queue)->next;
    *queue = rtk_take(sizeof **queue);
    **queue = (rtk_rights){NULL, it, access_mode_of(number)};
    it->in_flight++;
}

static void remove_first(rtk_rights **queue) {
    rtk_rights *first = *queue;
    *queue = first->next;
    first->description->in_flight--;
    rtk_description_close_if_unused(first->description);
    rtk_give(first, sizeof *first);
}

static void arrive(rtk_rights **queue, int number) {
    for (; *queue; queue = &(*queue)->next) {
        rtk_description *it = (*queue)->description;
        if (it->is_closed || !rtk_description_matches(it, number) ||
            (*queue)->access_mode != access_mode_of(number))
            continue;
        rtk_description_add_number(it, number);
        remove_first(queue);
        return;
    }
    // It is a file's, and a reset doesn't know to close it.
    rtk_kernel_note_lasting_change();
}

void rtk_rights_note_sent(rtk_rights **queue, const struct msghdr *message) {
    for_each_number(queue, message, depart);
}

void rtk_rights_note_received(rtk_rights **queue, const struct msghdr *message) {
    for_each_number(queue, message, arrive);
}

void rtk_rights_discard(rtk_rights **queue) {
    while (*queue) remove_first(queue);
}
