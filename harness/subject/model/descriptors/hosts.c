// hosts.c: confines libc's lookups to /etc/hosts.
#include "subject/model/descriptors/hosts.h"

#include <arpa/inet.h>
#include <nss.h>

#include "subject/base/format.h"
#include "subject/model/descriptors/outside.h"
#include "subject/run/run.h"

bool rtk_hosts_confine(void) {
    static bool is_confined;
    if (!rtk_self || rtk_outside_is_allowed()) return false;
    if (!is_confined && __nss_configure_lookup("hosts", "files") != 0)
        rtk_run_give_up("retake can't keep libc from asking a name server");
    return is_confined = true;
}

void rtk_hosts_note_unknown(const char *call, const char *name) {
    struct in6_addr host;
    if (name && (!*name || inet_pton(AF_INET, name, &host) || inet_pton(AF_INET6, name, &host)))
        return;
    char place[RTK_MAX_MESSAGE / 2] = "a name server";
    if (name) rtk_format(place, sizeof place, "a name server for '%s'", name);
    rtk_outside_require_allowed(&(rtk_io){rtk_self, call, -1, 0}, place);
}
