// outside.h: the border between the program and the rest of the world.
//
// A search makes thousands of runs, so none of them may send anything. Only `run` and `record` act
// on the world, once. There a socket that turns to an address outside the program is handed to the
// kernel, and is then like any descriptor that the run didn't make.
//
// A port on loopback that the program hasn't bound may be a server's outside it, or one that
// another thread is about to bind. The first must make the run inconclusive, and the second is the
// very race that a search should find. So the call is refused, as it would be in the second case,
// but its thread is held back while the others run, which a real scheduler might do too. If none of
// them binds the port, the run goes on in doubt: unless the program binds the port later, the run
// is inconclusive however it ends. The same goes for a Unix socket's abstract name.
#ifndef RTK_MODEL_DESCRIPTORS_OUTSIDE_H
#define RTK_MODEL_DESCRIPTORS_OUTSIDE_H

#include "subject/model/descriptors.h"

// From an operation that has disowned its socket: the kernel must now make the call. It is no
// errno.
enum { RTK_GOES_OUTSIDE = -4096 };

// Ends the reason why a play that reaches outside is inconclusive.
#define RTK_NO_NETWORK_IN_A_PLAY \
    "and a play can't hold what other machines or programs send; record the game offline"

// Whether this run may act on the world.
bool rtk_outside_is_allowed(void);
// Returns only if it may. `place` completes "to reach".
void rtk_outside_require_allowed(const rtk_io *call, const char *place);
// The same, for an address that isn't the program's own.
void rtk_outside_require_allowed_at(const rtk_io *call, const void *address, socklen_t size);

// A key is any number but 0 that stands for a port or a name.
void rtk_outside_note_bound(uint64_t key);
// For a call to a port or name where no socket is. Other threads may run meanwhile. False if the
// call should go outside, and true if it should be refused.
bool rtk_outside_is_refused(const rtk_io *call, uint64_t key, const void *address, socklen_t size);

// The calls on a descriptor that isn't the run's own, after their step.
long rtk_outside_receive(const rtk_io *call, rtk_transfer_form form, struct msghdr *message,
                         int flags);
long rtk_outside_send(const rtk_io *call, rtk_transfer_form form, const struct msghdr *message,
                      int flags);
bool rtk_outside_is_socket(int descriptor);
// Whether it is one that can reach another machine.
bool rtk_outside_is_network_socket(int descriptor);
// Makes the run inconclusive if a read or an accept would block.
void rtk_outside_require_ready(const rtk_io *call);
// Before anything is written to one.
void rtk_outside_check_send(const rtk_io *call);
// Before such a socket binds, connects or sends to the address.
void rtk_outside_check_address(const rtk_io *call, const void *address, socklen_t size);

#endif
