// segments.c: a stand-in lasts until both the game and the server have let go of it.
#include "subject/play/x11/segments.h"

#include <sys/mman.h>
#include <sys/shm.h>

#include "subject/base/memory.h"
#include "subject/base/system.h"
#include "subject/play/x11/connection.h"
#include "subject/run/ticker.h"

typedef struct stand_in {
    struct stand_in *older;
    rtk_bytes memory;
    int id;
    uint32_t users;
} stand_in;

static stand_in *newest;

static stand_in *use(int id) {
    stand_in *it = newest;
    while (it && it->id != id) it = it->older;
    if (it) it->users++;
    return it;
}

void *rtk_x_segment_stand_in(int id) {
    if (!rtk_the_ticker.is_traced || !rtk_x_newest_connection()) return NULL;
    stand_in *it = use(id);
    if (it) return (void *)it->memory.bytes;
    struct shmid_ds status;
    if (RTK_SYSCALL(SYS_shmctl, id, IPC_STAT, &status) < 0 || status.shm_nattch ||
        status.shm_perm.__key != IPC_PRIVATE)
        return NULL;
    long address = RTK_SYSCALL(SYS_mmap, NULL, status.shm_segsz, PROT_READ | PROT_WRITE,
                               MAP_PRIVATE | MAP_ANONYMOUS, -1);
    if (address < 0) return NULL;
    it = rtk_take(sizeof *it);
    *it = (stand_in){newest, {(const void *)address, status.shm_segsz}, id, .users = 1};
    newest = it;
    return (void *)address;
}

rtk_bytes rtk_x_segment_attach(int id) {
    const stand_in *it = use(id);
    if (it) return it->memory;
    struct shmid_ds status;
    if (RTK_SYSCALL(SYS_shmctl, id, IPC_STAT, &status) < 0) return (rtk_bytes){0};
    long address = RTK_SYSCALL(SYS_shmat, id, NULL, SHM_RDONLY);
    return address > 0 ? (rtk_bytes){(const void *)address, status.shm_segsz} : (rtk_bytes){0};
}

bool rtk_x_segment_release(const void *address) {
    stand_in **link = &newest;
    while (*link && (*link)->memory.bytes != address) link = &(*link)->older;
    stand_in *it = *link;
    if (!it || --it->users) return it != NULL;
    RTK_SYSCALL(SYS_munmap, address, it->memory.size);
    *link = it->older;
    rtk_give(it, sizeof *it);
    return true;
}
