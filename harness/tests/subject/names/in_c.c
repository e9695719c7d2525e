// Each case's text must be in the message of its first finding. A race doesn't end a run, so all
// the cases share one, but for those whose names start with "alone".
#include <retake/probe.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#include "both.h"

typedef struct {
    float x, y;
} Vec2;
struct Texture {
    long id;
    int width, height;
};
struct Other {
    long serial;
    int left, right;
};
typedef struct Entity {
    int kind;
    Vec2 position;
    short cells[2][3];
} Entity;
struct Packet {
    long length;
    int payload[];
};
struct Value {
    union {
        long whole;
        double real;
    };
    unsigned is_set : 1, is_dirty : 1;
};
struct World {
    int *scores;
    struct Texture *atlas;
    Entity *entities;
    pthread_mutex_t lock;
};
struct Arena {
    char *next;
    long used;
};

TOUCH(shrink, struct Texture, it->width /= 2)
TOUCH(step, Entity, it->position.y += 1)
TOUCH(step_sixth, Entity, it[5].position.x += 1)
TOUCH(mark, Entity, it->cells[1][2]++)
TOUCH(count, int, (*it)++)
TOUCH(score, struct World, it->scores[3]++)
TOUCH(grow_atlas, struct World, it->atlas->height++)
TOUCH(step_second, struct World, it->entities[1].kind++)
TOUCH(fill, struct Packet, it->payload[2]++)
TOUCH(scale, struct Value, it->real *= 2)
TOUCH(soil, struct Value, it->is_dirty = 1)
TOUCH(clear, char, memset(it, 0, 4))

APART static void *xmalloc(size_t size) {
    void *memory = calloc(1, size);
    if (!memory) abort();
    return memory;
}

CASE(cast, "'Texture::width' in a heap block of 16 bytes and") {
    both(shrink, (struct Texture *)calloc(1, sizeof(struct Texture)));
}

CASE(nested, "'Entity::position.y' in a heap block") {
    Entity *entity = xmalloc(sizeof *entity);
    both(step, entity);
}

CASE(inner_array, "'Entity::cells[1][2]' in") {
    both(mark, xmalloc(sizeof(Entity)));
}

CASE(array, "'Entity::position.x' in a heap block of 192 bytes (Entity[])") {
    both(step_sixth, calloc(8, sizeof(Entity)));
}

CASE(through_a_pointer_to_the_field, "'Texture::height' in a heap block") {
    struct Texture *texture = calloc(1, sizeof *texture);
    both(count, &texture->height);
    free(texture);
}

static struct World world;

CASE(reached_from_a_global, "'Texture::height' in a heap block") {
    size_t size = 16;
    world.atlas = xmalloc(size);
    both(grow_atlas, &world);
}

CASE(array_of_a_member, "'Entity::kind' in a heap block of 72 bytes (Entity[])") {
    world.entities = calloc(3, sizeof *world.entities);
    both(step_second, &world);
}

CASE(scalars, "a heap block of 40 bytes (reached from 'World::scores')") {
    struct World *own = xmalloc(sizeof *own);
    own->scores = calloc(10, sizeof(int));
    both(score, own);
}

CASE(flexible_array, "'Packet::payload[2]' in") {
    both(fill, calloc(1, sizeof(struct Packet) + 4 * sizeof(int)));
}

CASE(in_a_union, "'Value::real' in") {
    both(scale, calloc(1, sizeof(struct Value)));
}

CASE(bit_field, "'Value::is_dirty' in") {
    both(soil, calloc(1, sizeof(struct Value)));
}

CASE(pool, "'Texture::width' in a heap block of 4194304 bytes and") {
    char *pool = calloc(1, 4 << 20);
    struct Texture *item = (void *)(pool + 4800);
    both(shrink, item);
    item->id++;
}

CASE(pool_in_a_global, "'Texture::width' in the global 'storage'") {
    static uint64_t storage[64];
    static volatile int next = 10; // clang keeps no location for a pointer that is a constant.
    struct Texture *item = (void *)&storage[next];
    both(shrink, item);
    item->id++;
}

CASE(pool_in_a_mapping, "'Texture::width' in mapped memory") {
    char *pool = mmap(NULL, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    struct Texture *item = (void *)(pool + 160);
    both(shrink, item);
    item->id++;
}

static Entity crowd[8];

CASE(global, "'Entity::position.x' in the global 'crowd'") {
    both(step_sixth, crowd);
}

CASE(static_local, "'Texture::height' in the global '") {
    static struct Texture kept;
    both(count, &kept.height);
}

CASE(local, "the local 'total' of case_local and") {
    int total = 0;
    both(count, &total);
}

CASE(field_of_a_local, "'Texture::height' in the local 'texture' of case_field_of_a_local") {
    struct Texture texture = {0};
    both(count, &texture.height);
}

APART static void *own_and_share(void *unused) {
    Entity hero = {0};
    both(count, &hero.kind);
    return unused;
}

CASE(alone_local_of_another_thread, "'Entity::kind' in the local 'hero' of own_and_share") {
    pthread_t owner;
    pthread_create(&owner, NULL, own_and_share, NULL);
    pthread_join(owner, NULL);
}

APART static void descend(int depth, int *shared) {
    int levels[2] = {0}, other = 0;
    if (depth)
        descend(depth - 1, depth == 2 ? &other : shared ? shared : levels);
    else
        both(count, shared);
}

CASE(local_of_a_recursion, "the local 'other' of descend") {
    descend(3, NULL);
}

CASE(alone_freed, "'Texture::width' in a heap block of 16 bytes was") {
    struct Texture *texture = malloc(sizeof *texture);
    free(texture);
    shrink(texture);
}

CASE(alone_freed_twice, "a heap block of 16 bytes (Texture) was freed twice") {
    struct Texture *volatile texture = malloc(sizeof(struct Texture));
    free(texture);
    free(texture);
}

APART static void lose(void) {
    sink = ~(long)calloc(1, sizeof(Entity));
}

CASE(alone_leaked, "a heap block of 24 bytes (Entity)") {
    lose();
}

CASE(alone_awaited, "waits for the lock 'World::lock'") {
    pthread_mutex_lock(&world.lock);
    pthread_mutex_lock(&world.lock);
}

// The rest must get no name, or not the one that is near at hand.

CASE(after_a_header, "a heap block of 272 bytes (reached from 'arena') and") {
    struct Arena *volatile arena = calloc(1, sizeof(struct Arena) + 256);
    both(count, (char *)(arena + 3) + arena->used + 8);
    free(arena);
}

CASE(pointers_of_a_structs_size, "main wrote a heap block of 16 bytes") {
    both(clear, calloc(2, sizeof(struct Texture *)));
}

CASE(member_of_a_structs_size, "main wrote a heap block of 16 bytes") {
    struct Arena *arena = xmalloc(sizeof *arena);
    arena->next = calloc(1, 16);
    both(clear, arena->next);
}

static struct Other *volatile as_other;
static struct Texture *volatile as_texture;

CASE(pointers_that_disagree, "main wrote a heap block of 16 bytes") {
    void *bytes = calloc(1, 16);
    as_other = bytes, as_texture = bytes;
    both(clear, bytes);
}

CASE(unknown_member_of_a_union, "main wrote a heap block of 16 bytes (Value") {
    both(clear, calloc(1, sizeof(struct Value)));
}

CASE(named_by_a_probe, "wrote 'atlas' and") {
    struct Texture *texture = calloc(1, sizeof *texture);
    rtk_probe_new(texture, "Texture", "atlas");
    both(shrink, texture);
}
