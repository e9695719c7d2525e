// own_new.cpp: operator new on free lists in an arena, and classes with pools of their own.
#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <new>
#include <string>
#include <thread>
#include <vector>

#include "../programs/cases.h"

namespace {

struct alignas(16) Header {
    size_t units;
    Header *next_live, **link_to_it;
};

struct Link {
    Link *next;
};

constexpr size_t UNIT = 32, CLASSES = 64;
alignas(64) char arena[1 << 20];
size_t used, live_count;
Link *spares[CLASSES];
Header *live;
std::mutex heap_lock;
bool forgets_lock;

void *take(size_t size) {
    size_t units = size / UNIT + 1;
    if (units >= CLASSES) return nullptr;
    std::unique_lock guard(heap_lock, std::defer_lock);
    if (!forgets_lock) guard.lock();
    Header *header;
    if (Link *spare = spares[units]) {
        spares[units] = spare->next;
        header = reinterpret_cast<Header *>(spare) - 1;
    } else {
        header = reinterpret_cast<Header *>(arena + used);
        used += sizeof(Header) + units * UNIT; // here
    }
    *header = {units, live, &live};
    if (live) live->link_to_it = &header->next_live;
    live = header;
    live_count++;
    return header + 1;
}

void give(void *block) {
    if (!block) return;
    std::lock_guard guard(heap_lock);
    Header *header = static_cast<Header *>(block) - 1;
    *header->link_to_it = header->next_live;
    if (header->next_live) header->next_live->link_to_it = header->link_to_it;
    static_cast<Link *>(block)->next = spares[header->units];
    spares[header->units] = static_cast<Link *>(block);
    live_count--;
}

} // namespace

void *operator new(size_t size) {
    for (;;) {
        if (void *block = take(size)) return block;
        if (!std::get_new_handler()) throw std::bad_alloc();
        std::get_new_handler()();
    }
}

void *operator new(size_t size, const char *, int) {
    return take(size);
}

void operator delete(void *block) noexcept {
    give(block);
}

struct Enemy {
    long id = 1;
    long health = 10;
    Enemy *target = nullptr;
};

template <class F> static void on_two_threads(F work) {
    std::thread other(work);
    work();
    other.join();
}

CASE(own_new_read_where_the_link_is, "use-after-free") {
    Enemy *enemy = new Enemy;
    delete enemy;
    assert(live_count < 100);
    exit(enemy->id == 7); // here
}

CASE(own_new_use_after_the_block_is_reused, "use-after-free") {
    Enemy *enemy = new Enemy;
    delete enemy;
    auto other = std::make_unique<Enemy>();
    enemy->health = 0; // here
}

CASE(own_new_array_deleted_twice, "double-free") {
    int *numbers = new int[4];
    delete[] numbers;
    delete[] numbers; // here
}

CASE(own_new_array_deleted_as_one, "bad-free: made by new[], and released by delete") {
    delete new Enemy[2]; // here
}

CASE(own_new_deleted_as_a_smaller_type, "bad-free: as one of 8") {
    delete reinterpret_cast<long *>(new Enemy); // here
}

CASE(own_new_block_given_to_free, "bad-free: made by the program's own allocator") {
    free(new Enemy); // here
}

CASE(own_new_leak_is_not_kept_by_the_allocator, "leak") {
    std::thread([] { new Enemy[2]; }).join(); // here
}

CASE(own_new_leak_of_a_cycle, "leak") {
    std::thread([] {
        Enemy *first = new (std::nothrow) Enemy; // here
        first->target = first;
    }).join();
}

CASE(own_new_block_held_by_another, "ok") {
    static Enemy *kept = new Enemy;
    kept->target = new Enemy;
}

CASE(own_new_reuse_is_no_race, "ok") {
    on_two_threads([] {
        for (int i = 0; i < 3; i++) std::map<int, std::string>{{i, std::string(40, 'x')}};
    });
}

CASE(own_new_lock_hides_no_race, "data-race") {
    static int score;
    on_two_threads([] {
        delete new Enemy;
        score++; // here
        delete new Enemy;
    });
}

CASE(own_new_races_with_itself, "data-race") {
    static std::atomic<Enemy *> kept[2];
    static std::atomic<int> count;
    static std::atomic<bool> may_start;
    std::thread other([] {
        while (!may_start) std::this_thread::yield();
        kept[0] = new Enemy[9];
    });
    forgets_lock = may_start = true;
    kept[1] = new Enemy[9];
    other.join();
}

CASE(own_new_delete_races_with_a_use, "data-race") {
    Enemy *enemy = new Enemy;
    std::atomic<bool> done = false;
    std::thread other([&] {
        enemy->health = 0; // here
        done.store(true, std::memory_order_relaxed);
    });
    while (!done.load(std::memory_order_relaxed)) std::this_thread::yield();
    delete enemy;
    other.join();
}

CASE(own_new_keeps_its_behaviour, "ok") {
    size_t before = live_count;
    Enemy *enemy = new Enemy;
    assert(live_count == before + 1 && reinterpret_cast<Header *>(enemy)[-1].units == 1);
    auto address = reinterpret_cast<uintptr_t>(enemy);
    delete enemy;
    assert(live_count == before);
    static Enemy *reserve = new Enemy;
    assert(reinterpret_cast<uintptr_t>(reserve) == address);
    std::set_new_handler([] {
        delete reserve;
        reserve = nullptr;
        std::set_new_handler(nullptr);
    });
    try {
        delete[] new char[1 << 16];
        abort();
    } catch (const std::bad_alloc &) {
        assert(!reserve && live_count == before && !new (std::nothrow) char[1 << 16]);
    }
}

CASE(own_new_is_followed_after_it_throws, "use-after-free") {
    try {
        new char[1 << 16];
    } catch (const std::bad_alloc &) {
    }
    Enemy *enemy = new (__FILE__, __LINE__) Enemy;
    delete enemy;
    enemy->health = 0; // here
}

CASE(own_new_shares_its_lists_with_direct_calls, "ok") {
    on_two_threads([] {
        delete new Enemy;
        auto *raw = static_cast<long *>(take(sizeof(Enemy)));
        raw[0] = raw[2] = 1;
        give(raw);
        give(new Enemy);
        delete new Enemy;
    });
}

CASE(own_new_use_after_free_beside_direct_calls, "use-after-free") {
    delete new Enemy;
    Enemy *enemy = new Enemy;
    delete enemy;
    give(take(100));
    enemy->health = 0; // here
}

CASE(own_new_free_list_is_walked, "ok") {
    delete new Enemy;
    int count = 0;
    for (Link *at = spares[1]; at; at = at->next) count++;
    assert(count > 0);
}

template <class T, int SIZE> struct Pooled {
    static inline Link *head;
    static inline char *slab;

    static void clear() {
        if (!slab) slab = static_cast<char *>(malloc(SIZE * sizeof(T)));
        for (int i = 0; i < SIZE; i++)
            reinterpret_cast<Link *>(slab + i * sizeof(T))->next =
                i + 1 < SIZE ? reinterpret_cast<Link *>(slab + (i + 1) * sizeof(T)) : nullptr;
        head = reinterpret_cast<Link *>(slab);
    }

    static void *operator new(size_t) {
        if (!slab) clear();
        Link *item = head;
        head = item->next;
        return item;
    }

    static void operator delete(void *item) {
        static_cast<Link *>(item)->next = head;
        head = static_cast<Link *>(item);
    }
};

struct Bullet : Pooled<Bullet, 4> {
    long x = 0, y = 0, life = 3;
};

CASE(class_pool_write_where_the_link_is, "use-after-free") {
    Bullet *bullet = new Bullet;
    delete bullet;
    bullet->x = 0; // here
}

CASE(class_pool_item_deleted_twice, "double-free") {
    Bullet *bullet = new Bullet;
    delete bullet;
    delete bullet; // here
}

CASE(class_pool_item_leaks, "leak") {
    static Bullet *first = new Bullet;
    std::thread([] { new Bullet; }).join(); // here
    delete first;
}

CASE(class_pool_is_used_up_and_cleared, "ok") {
    for (int i = 0; i < 20; i++) delete new Bullet;
    Bullet::clear();
    delete new Bullet;
}

struct Node {
    alignas(16) static inline char zone[256];
    static inline size_t top;
    static void *operator new(size_t size) {
        return zone + (top += size) - size;
    }
    static void operator delete(void *) {}
    long value = 0;
    // Its symbol ends as an operator new[]'s does.
    static void *arena(size_t size) {
        return zone + size;
    }
};

CASE(class_arena_is_dropped_all_at_once, "ok") {
    for (int frame = 0; frame < 3; frame++) {
        for (int i = 0; i < 4; i++) (new Node)->value = i;
        assert(Node::arena(8));
        Node::top = 0;
    }
}
