// causes.c: names the operation, the store that it missed, and the memory order of each.
#include "subject/model/weak/causes.h"

#include <string.h>

#include "subject/base/assert.h"
#include "subject/base/format.h"
#include "subject/run/rare_causes.h"
#include "subject/run/run.h"
#include "subject/run/site.h"

enum { VALUE_SIZE = 32 };

static const char *order_name(int order) {
    static const char *const names[] = {
        [__ATOMIC_RELAXED] = "a relaxed",  [__ATOMIC_CONSUME] = "a consume",
        [__ATOMIC_ACQUIRE] = "an acquire", [__ATOMIC_RELEASE] = "a release",
        [__ATOMIC_ACQ_REL] = "an acq_rel", [__ATOMIC_SEQ_CST] = "a seq_cst",
    };
    order &= 0xff;
    return order <= __ATOMIC_SEQ_CST ? names[order] : "an atomic";
}

static const char *write_name(bool is_update) {
    return is_update ? "read-modify-write" : "store";
}

// The atomic's type isn't known. A value of small magnitude is most likely a signed number.
static const char *value_of(const rtk_history *history, uint32_t distance, char *out) {
    enum { LARGEST_NUMBER = 1 << 22 };
    if (history->size > sizeof(int64_t)) return "a wide value";
    uint64_t bits = 0;
    memcpy(&bits, history->stores[distance]->value, history->size);
    unsigned spare = history->size >= sizeof(int32_t) ? 64 - history->size * 8 : 0;
    int64_t number = (int64_t)(bits << spare) >> spare;
    if (number > -LARGEST_NUMBER && number < LARGEST_NUMBER)
        rtk_format(out, VALUE_SIZE, "%ld", number);
    else
        rtk_format(out, VALUE_SIZE, "0x%lx", bits);
    return out;
}

static void name_missed_store(const rtk_history *history, uint32_t distance) {
    RTK_ASSERT(distance > 0);
    const rtk_store *missed = history->stores[distance - 1];
    char value[VALUE_SIZE];
    rtk_rare_cause_add_site(RTK_ROLE_MISSED, &missed->made, "%s %s that writes %s",
                            order_name(missed->order), write_name(missed->is_update),
                            value_of(history, distance - 1, value));
}

void rtk_weak_name_stale_load(const rtk_thread *self, const rtk_history *history, uint32_t distance,
                              int order, uintptr_t pc) {
    if (!rtk_run.detailed) return;
    char value[VALUE_SIZE];
    rtk_rare_cause_note(self, pc, RTK_ROLE_STALE, "%s load that still reads %s", order_name(order),
                        value_of(history, distance, value));
    name_missed_store(history, distance);
}

void rtk_weak_name_overtaken_write(const rtk_thread *self, const rtk_history *history,
                                   uint32_t distance, int order, bool is_update, uintptr_t pc) {
    if (!rtk_run.detailed) return;
    char value[VALUE_SIZE];
    rtk_rare_cause_note(self, pc, RTK_ROLE_OVERTAKEN, "%s %s that replaces %s, and is overwritten",
                        order_name(order), write_name(is_update),
                        value_of(history, distance, value));
    name_missed_store(history, distance);
}

void rtk_weak_name_failed_swap(const rtk_thread *self, uintptr_t pc) {
    rtk_rare_cause_note(self, pc, RTK_ROLE_FAILED_SWAP, "it fails though the values are equal");
}
