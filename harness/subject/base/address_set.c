// address_set.c: a tree of 64-bit masks, kept in a hash table. A node on level 0 has a bit for each
// of 64 addresses, and a node on a higher level a bit for each of 64 nodes below that isn't empty.
#include "subject/base/address_set.h"

#include "subject/base/assert.h"
#include "subject/base/memory.h"

enum { WIDTH = 64, LEVELS = 8 }; // 64^8 is 2^48.

// `position` is an address on level 0, and the number of a node of the level below on the others.
static uint64_t key_of(uintptr_t position, int level) {
    return position / WIDTH * LEVELS + (uint64_t)level + 1;
}

static uint64_t bit_of(uintptr_t position) {
    return (uint64_t)1 << position % WIDTH;
}

void rtk_address_set_add(rtk_address_set *set, uintptr_t address) {
    RTK_ASSERT(address && address == rtk_untagged(address));
    for (int level = 0; level < LEVELS; level++, address /= WIDTH) {
        uint64_t *node = rtk_map_at(&set->nodes, key_of(address, level));
        bool was_empty = !*node;
        *node |= bit_of(address);
        if (!was_empty) return;
    }
}

void rtk_address_set_remove(rtk_address_set *set, uintptr_t address) {
    if (!(rtk_map_get(&set->nodes, key_of(address, 0)) & bit_of(address))) return;
    for (int level = 0; level < LEVELS; level++, address /= WIDTH) {
        uint64_t *node = rtk_map_at(&set->nodes, key_of(address, level));
        *node &= ~bit_of(address);
        if (*node) return;
    }
}

static uintptr_t nearest_bit(uint64_t bits, bool upward) {
    RTK_ASSERT(bits); // A node is marked in its parent only while it has a member.
    return (uintptr_t)(upward ? __builtin_ctzll(bits) : WIDTH - 1 - __builtin_clzll(bits));
}

// Climbs until a node has a bit on the wanted side, and then descends along the nearest bits.
static uintptr_t neighbour(const rtk_address_set *set, uintptr_t position, bool upward) {
    for (int level = 0; level < LEVELS; level++, position /= WIDTH) {
        uint64_t below = bit_of(position) - 1, side = upward ? ~below << 1 : below;
        uint64_t bits = rtk_map_get(&set->nodes, key_of(position, level)) & side;
        if (!bits) continue;
        position = position / WIDTH * WIDTH + nearest_bit(bits, upward);
        while (level-- > 0) {
            position *= WIDTH;
            position += nearest_bit(rtk_map_get(&set->nodes, key_of(position, level)), upward);
        }
        return position;
    }
    return 0;
}

uintptr_t rtk_address_set_before(const rtk_address_set *set, uintptr_t address) {
    return neighbour(set, address, false);
}

uintptr_t rtk_address_set_after(const rtk_address_set *set, uintptr_t address) {
    return neighbour(set, address, true);
}
