// refusal.c: words the reason for a refused call.
#include "subject/model/refusal.h"

#include "subject/run/names.h"
#include "subject/run/run.h"

void rtk_refuse_call(const char *name, const char *why) {
    rtk_run_give_up("'%s' called %s, and %s", rtk_name_text(rtk_self->name), name, why);
}
