// bounds_report.c: a finding names the variable, the function that has it, and the access.
#include "subject/detect/bounds_report.h"

#include "subject/run/finding.h"
#include "subject/run/objects.h"
#include "subject/run/site.h"

// A name that the program has given through a probe comes before the variable's own.
static rtk_finding_record *open_finding(rtk_verdict kind, const rtk_bad_access *access,
                                        const rtk_variable *variable) {
    rtk_name given = rtk_object_get(rtk_object_around(variable->start))->name;
    rtk_finding_record *finding = rtk_finding_open(kind, given ? given : variable->name,
                                                   rtk_site_hash(access->thread, access->pc));
    if (finding && given) rtk_finding_say(finding, "'%s'", rtk_name_text(given));
    if (finding && !given) rtk_finding_say(finding, "%s", variable->what);
    return finding;
}

static void raise_finding(rtk_finding_record *finding, const rtk_bad_access *access,
                          const rtk_variable *variable, const char *role) {
    rtk_moment now = rtk_moment_of(access->thread, access->pc);
    rtk_finding_add_site(finding, role, &variable->function, NULL);
    rtk_finding_add_site(finding, "use", &now, NULL);
    rtk_finding_raise_unless_known(finding);
}

void rtk_tell_outside(const rtk_bad_access *access, const rtk_variable *variable) {
    rtk_finding_record *finding = open_finding(RTK_OUT_OF_BOUNDS, access, variable);
    if (!finding) return;
    rtk_finding_say(finding, " was %s out of bounds, at offset %ld of its %lu byte%s",
                    access->write ? "written" : "read", (long)(access->address - variable->start),
                    variable->size, variable->size == 1 ? "" : "s");
    raise_finding(finding, access, variable, "made");
}

void rtk_tell_dead(const rtk_bad_access *access, const rtk_variable *variable, const char *when) {
    rtk_finding_record *finding = open_finding(RTK_USE_AFTER_FREE, access, variable);
    if (!finding) return;
    rtk_finding_say(finding, " was %s %s", access->write ? "written" : "read", when);
    raise_finding(finding, access, variable, "freed");
}
