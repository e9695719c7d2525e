// server.h: keeps a subject's changes to files private, by whatever route it makes them.
//
// The subject starts under a seccomp filter, which it passes on to all that it starts. The filter
// holds each system call about files until a thread of the host has answered it (see
// seccomp_unotify(2)). While the subject has changed nothing, the answer to a call that only reads
// is "go on". A call that would change something is never left to the kernel: the server makes the
// change in its own view of the files (view.h), and from then on answers from that view whatever
// the change bears on. Reads and writes of an open file don't come here at all, as the subject gets
// real descriptors of private copies.
//
// A change that the view can't hold is refused. The call is then never answered, and the host ends
// the run as inconclusive. If the host dies, the kernel fails every such call.
//
// This guards against accidents. It is no sandbox for a program that means harm.
#ifndef RTK_FILES_SERVER_H
#define RTK_FILES_SERVER_H

#include "common/base/text.h"
#include "common/stream/files.h"

typedef struct rtk_file_server rtk_file_server;

typedef struct rtk_file_server_desc {
    rtk_file_state *state; // Borrowed. The subject has it too.
    // Starts the subject, on a thread that is under the filter and lives as long as the server.
    void (*spawn)(void *context);
    // May be NULL. Called on the server's thread before a process reads, duplicates or reopens
    // its descriptor 0, with a link to that descriptor.
    void (*before_input)(void *context, const char *link);
    void *context;
    bool spawns_debugger; // Only what that traces has private files.
} rtk_file_server_desc;

// Returns once `spawn` has. Where the system allows no server, the subject is told to guard itself.
rtk_file_server *rtk_file_server_start(const rtk_file_server_desc *desc);

// Whether the subject rightly stands still, waiting for work that takes long.
bool rtk_file_server_is_busy(const rtk_file_server *server);
bool rtk_file_server_has_refused(const rtk_file_server *server);
// Removes the private files and frees the server. Appends the reason for a refusal, if there was
// one. True if the subject would have changed some real file, or may have.
bool rtk_file_server_stop(rtk_file_server *server, rtk_text *refusal);

#endif
