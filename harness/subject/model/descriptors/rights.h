// rights.h: follows the run's own descriptors through messages with SCM_RIGHTS.
#ifndef RTK_MODEL_DESCRIPTORS_RIGHTS_H
#define RTK_MODEL_DESCRIPTORS_RIGHTS_H

#include "subject/model/descriptors/table.h"

// The descriptions that are on their way to one socket, the oldest first. NULL is empty.
typedef struct rtk_rights rtk_rights;

// Each is called after the kernel has sent or received the message.
void rtk_rights_note_sent(rtk_rights **queue, const struct msghdr *message);
void rtk_rights_note_received(rtk_rights **queue, const struct msghdr *message);
// The socket is closed, and its messages with it.
void rtk_rights_discard(rtk_rights **queue);

#endif
