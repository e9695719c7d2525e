// hosts.h: looks up hosts' names without asking a name server.
//
// A run that may not act on the world has libc read only /etc/hosts. A name that isn't there would
// have gone to a server, so the run is inconclusive.
#ifndef RTK_MODEL_DESCRIPTORS_HOSTS_H
#define RTK_MODEL_DESCRIPTORS_HOSTS_H

#include <stdbool.h>

// Call it before libc looks up a host. False if libc may do as it likes, as it may outside control.
bool rtk_hosts_confine(void);
// For a lookup that was confined and found nothing. It returns only if the name is one that no
// server is asked for. A NULL name is an address.
void rtk_hosts_note_unknown(const char *call, const char *name);

#endif
