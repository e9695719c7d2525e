// releases.cpp: blocks that are released in the wrong way, and in ways that only look so.
//
// With NEW_ON_MALLOC, operator new is replaced by a call of malloc.
#include <new>
#include <stdio.h>
#include <sys/mman.h>

#include "../programs/cases.h"

#ifdef NEW_ON_MALLOC
void *operator new(size_t size) {
    return malloc(size);
}
#endif

// Hides where the pointer came from, or the compiler would drop the pair of calls.
template <class T> static T *lost(T *pointer) {
    T *volatile copy = pointer;
    return copy;
}

struct Shape {
    long sides = 0;
};

struct Circle : Shape {
    double radius = 1;
};

struct Counted {
    static inline int ended;
    ~Counted() {
        ended++;
    }
};

struct alignas(64) Matrix {
    float cells[16];
};

CASE(array_deleted_as_one, "bad-free: made by new[], and released by delete") {
    delete lost(new char[8]); // here
}

CASE(array_with_a_count_deleted_as_one, "bad-free: made by new[], and released by delete") {
    delete lost(new Counted[3]); // here
}

CASE(one_deleted_as_an_array, "bad-free: made by new, and released by delete[]") {
    delete[] lost(new (std::nothrow) int); // here
}

CASE(mixed_new_and_free, "bad-free: made by new, and released by free") {
    free(lost(new int)); // here
}

CASE(mixed_new_and_realloc, "bad-free: made by new[], and released by realloc") {
    free(realloc(lost(new char[4]), 8)); // here
}

CASE(mixed_strdup_and_delete, "bad-free: made by malloc, and released by delete[]") {
    delete[] lost(strdup("orc")); // here
}

CASE(base_has_no_virtual_destructor, "bad-free: was released by delete as one of 8") {
    delete lost<Shape>(new Circle); // here
}

CASE(alignment_is_left_out, "bad-free: an alignment of 64, and released with none") {
    operator delete(lost(new Matrix)); // here
}

CASE(alignment_differs, "bad-free: an alignment of 64, and released with 128") {
    operator delete (lost(new Matrix), std::align_val_t{128}); // here
}

CASE(pointer_has_moved_on, "bad-free: 3 bytes past its start") {
    free(lost(static_cast<char *>(malloc(8)) + 3)); // here
}

CASE(local_is_deleted, "bad-free: of case_local_is_deleted was released by delete") {
    alignas(16) Shape shape;
    delete lost(&shape); // here
}

alignas(16) static char title[32];

CASE(global_is_freed, "bad-free: title") {
    free(lost(title)); // here
}

CASE(literal_is_resized, "bad-free: released by realloc") {
    free(realloc(lost(const_cast<char *>("orc")), 8)); // here
}

CASE(mapping_is_freed, "bad-free: an address that no allocator gave") {
    free(mmap(nullptr, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)); // here
}

struct Actor {
    virtual ~Actor() = default;
};

struct Drawn {
    virtual ~Drawn() = default;
};

struct Hero : Actor, Drawn {
    Matrix pose;
};

struct Unborn {
    Unborn() {
        throw 1;
    }
};

struct OnMalloc {
    static void *operator new(size_t size) {
        return malloc(size + 8);
    }
    static void operator delete(void *block) {
        free(block);
    }
};

CASE(each_block_goes_back_as_it_came, "ok") {
    delete lost<Drawn>(new Hero);
    delete[] lost(new Counted[3]);
    delete[] lost(new (std::nothrow) Matrix[2]);
    delete[] lost(new int[0]);
    delete lost(new OnMalloc);
    delete lost<Shape>(nullptr);
    operator delete (operator new(0), size_t{0});
    operator delete[](lost(new char[3]), std::nothrow);
    operator delete (lost(new Matrix), std::align_val_t{64}, std::nothrow);
    free(realloc(aligned_alloc(64, 64), 128));
    free(realpath("/", nullptr));
    try {
        lost(new Unborn[2]);
    } catch (int) {
    }
}
