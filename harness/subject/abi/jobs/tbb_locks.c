// tbb_locks.c: the parts of oneTBB's mutexes and bounded queues that aren't in its headers.
#include "subject/abi/jobs/tbb.h"
#include "subject/model/jobs/locks.h"
#include "subject/model/tbb/monitors.h"

RTK_TBB("15wait_on_addressEPvRNS0_2d113delegate_baseEm", void, wait_on_address,
        (void *address, const rtk_tbb_delegate *is_over, uintptr_t tag), (address, is_over, tag),
        rtk_tbb_monitor_wait(self, address, is_over, true, "the lock", pc))
RTK_TBB("17notify_by_addressEPvm", void, notify_by_address, (void *address, uintptr_t tag),
        (address, tag), rtk_tbb_monitor_notify(address))
RTK_TBB("21notify_by_address_oneEPv", void, notify_by_address_one, (void *address), (address),
        rtk_tbb_monitor_notify(address))
RTK_TBB("21notify_by_address_allEPv", void, notify_by_address_all, (void *address), (address),
        rtk_tbb_monitor_notify(address))

static void wait_in_queue(rtk_thread *self, void *monitors, size_t tag,
                          const rtk_tbb_delegate *must_wait, uintptr_t pc) {
    const char *what = tag ? "an item in a queue" : "room in a queue";
    while (!rtk_tbb_monitor_wait(self, monitors, must_wait, false, what, pc)) continue;
}

RTK_TBB("26wait_bounded_queue_monitorEPNS1_18concurrent_monitorEmlRNS0_2d113delegate_baseE", void,
        wait_bounded_queue_monitor,
        (void *monitors, size_t tag, ptrdiff_t ticket, const rtk_tbb_delegate *must_wait),
        (monitors, tag, ticket, must_wait), wait_in_queue(self, monitors, tag, must_wait, pc))
RTK_TBB("28notify_bounded_queue_monitorEPNS1_18concurrent_monitorEmm", void,
        notify_bounded_queue_monitor, (void *monitors, size_t tag, size_t ticket),
        (monitors, tag, ticket), rtk_tbb_monitor_notify(monitors))
RTK_TBB("28abort_bounded_queue_monitorsEPNS1_18concurrent_monitorE", void,
        abort_bounded_queue_monitors, (void *monitors), (monitors),
        rtk_tbb_monitor_notify(monitors))

// The start of the scoped_lock of a queuing_rw_mutex, a speculative_spin_mutex or a
// speculative_spin_rw_mutex. The headers read `state` only for the last two.
typedef struct guard {
    void *mutex;
    int state;
} guard;

enum { UNLOCKED = 0, SPECULATIVE_HOLDER = 2, READER = 3, WRITER = 4 };

static bool lock(rtk_thread *self, void *mutex, guard *it, int state, bool waits, uintptr_t pc) {
    rtk_jobs_claim claim = {mutex, waits ? "the lock" : NULL, .is_shared = state == READER};
    if (!rtk_jobs_lock_take(self, claim, pc)) return false;
    it->mutex = mutex;
    it->state = state;
    return true;
}

static void unlock(rtk_thread *self, guard *it, uintptr_t pc) {
    rtk_jobs_lock_give(self, it->mutex, pc);
    it->mutex = NULL;
    it->state = UNLOCKED;
}

static bool change(rtk_thread *self, guard *it, int state, uintptr_t pc) {
    if (it->state == state) return true;
    it->state = state;
    if (state == WRITER) return rtk_jobs_lock_upgrade(self, it->mutex, pc);
    rtk_jobs_lock_downgrade(self, it->mutex, pc);
    return true;
}

#define QUEUING "NS0_2d116queuing_rw_mutex"
#define SPIN "NS0_2d19rtm_mutex"
#define SPIN_RW "NS0_2d112rtm_rw_mutex"
#define AND_GUARD "ERNS3_11scoped_lockE"
#define GUARD "11scoped_lockE"

RTK_TBB("9constructER" QUEUING "E", void, construct, (void *mutex), (mutex),
        rtk_jobs_lock_init(self, mutex, pc))
RTK_TBB("7acquireER" QUEUING AND_GUARD "b", void, acquire_queuing,
        (void *mutex, guard *it, bool writes), (mutex, it, writes),
        lock(self, mutex, it, writes ? WRITER : READER, true, pc))
RTK_TBB("11try_acquireER" QUEUING AND_GUARD "b", bool, try_queuing,
        (void *mutex, guard *it, bool writes), (mutex, it, writes),
        lock(self, mutex, it, writes ? WRITER : READER, false, pc))
RTK_TBB("7releaseER" QUEUING GUARD, void, release_queuing, (guard * it), (it), unlock(self, it, pc))
RTK_TBB("17upgrade_to_writerER" QUEUING GUARD, bool, upgrade_queuing, (guard * it), (it),
        change(self, it, WRITER, pc))
RTK_TBB("19downgrade_to_readerER" QUEUING GUARD, bool, downgrade_queuing, (guard * it), (it),
        change(self, it, READER, pc))
RTK_TBB("9is_writerERK" QUEUING GUARD, bool, is_writer, (const guard *it), (it),
        it->state == WRITER)

RTK_TBB("7acquireER" SPIN AND_GUARD "b", void, acquire_spin,
        (void *mutex, guard *it, bool only_speculates), (mutex, it, only_speculates),
        lock(self, mutex, it, SPECULATIVE_HOLDER, true, pc))
RTK_TBB("11try_acquireER" SPIN AND_GUARD, bool, try_spin, (void *mutex, guard *it), (mutex, it),
        lock(self, mutex, it, SPECULATIVE_HOLDER, false, pc))
RTK_TBB("7releaseER" SPIN GUARD, void, release_spin, (guard * it), (it), unlock(self, it, pc))

RTK_TBB("14acquire_readerER" SPIN_RW AND_GUARD "b", void, acquire_reader,
        (void *mutex, guard *it, bool only_speculates), (mutex, it, only_speculates),
        lock(self, mutex, it, READER, true, pc))
RTK_TBB("14acquire_writerER" SPIN_RW AND_GUARD "b", void, acquire_writer,
        (void *mutex, guard *it, bool only_speculates), (mutex, it, only_speculates),
        lock(self, mutex, it, WRITER, true, pc))
RTK_TBB("18try_acquire_readerER" SPIN_RW AND_GUARD, bool, try_reader, (void *mutex, guard *it),
        (mutex, it), lock(self, mutex, it, READER, false, pc))
RTK_TBB("18try_acquire_writerER" SPIN_RW AND_GUARD, bool, try_writer, (void *mutex, guard *it),
        (mutex, it), lock(self, mutex, it, WRITER, false, pc))
RTK_TBB("7releaseER" SPIN_RW GUARD, void, release_spin_rw, (guard * it), (it), unlock(self, it, pc))
RTK_TBB("7upgradeER" SPIN_RW GUARD, bool, upgrade, (guard * it), (it), change(self, it, WRITER, pc))
RTK_TBB("9downgradeER" SPIN_RW GUARD, bool, downgrade, (guard * it), (it),
        change(self, it, READER, pc))
