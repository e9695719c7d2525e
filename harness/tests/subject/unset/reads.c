// Unset memory that decides something, and unset memory that doesn't. A line marked `// made` must
// be the finding's `made` site, and one marked `// here` another of its sites.
#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../programs/cases.h"

#define APART __attribute__((noinline))

typedef struct unit {
    char team;
    int health;
    unsigned alive : 1, stunned : 1;
    int kind;
    float speed;
    long *target;
    bool is_hidden;
} unit;

static volatile int sink;

// Hides from the compiler where a pointer came from.
static void *hide(void *pointer) {
    __asm__ volatile("" : "+r"(pointer) : : "memory");
    return pointer;
}

static APART unit *spawn(void) {
    unit *it = hide(malloc(sizeof *it)); // made
    it->team = 1;
    it->alive = 1;
    return it;
}

static APART unit *spawn_whole(void) {
    unit *it = spawn();
    it->health = it->kind = it->stunned = it->is_hidden = 0;
    it->speed = 1;
    it->target = NULL;
    return hide(it);
}

static APART void react(void) {
    sink++;
}

CASE(a_branch, "uninitialized-read") {
    unit *it = spawn();
    if (it->health > 50) react(); // here
    free(it);
}

CASE(a_bit_field, "uninitialized-read") {
    unit *it = spawn();
    if (it->stunned) react(); // here
    free(it);
}

CASE(a_flag, "uninitialized-read") {
    unit *it = spawn();
    if (it->is_hidden) react(); // here
    free(it);
}

CASE(a_comparison_with_a_constant, "uninitialized-read") {
    unit *it = spawn();
    if (it->kind == 3) react(); // here
    free(it);
}

CASE(two_unset_fields_are_compared, "uninitialized-read") {
    unit *one = spawn(), *other = spawn();
    if (one->kind != other->kind) react(); // here
    free(one), free(other);
}

CASE(a_number_is_printed, "uninitialized-read") {
    unit *it = spawn();
    float speed = it->speed * 2; // here
    free(it);
    printf("%.1f\n", speed);
}

CASE(a_pointer_that_crashes, "uninitialized-read") {
    unit *it = spawn();
    if (it->target) sink = (int)*it->target; // here
    free(it);
}

CASE(the_exit_status, "uninitialized-read") {
    unit *it = spawn();
    int health = it->health; // here
    free(it);
    exit(health);
}

CASE(a_loop_that_meets_the_limit, "uninitialized-read") {
    unit *it = spawn();
    for (unsigned i = 0; i < (unsigned)it->health; i++) react(); // here
    free(it);
}

CASE(a_copy_is_used_later, "uninitialized-read") {
    unit *it = spawn(), *copy = hide(calloc(1, sizeof *copy));
    memcpy(copy, it, sizeof *it);
    free(it);
    if (copy->health) react(); // here
    free(copy);
}

CASE(the_new_part_of_a_block_that_grew, "uninitialized-read") {
    int *scores = hide(calloc(4, sizeof *scores));
    scores = hide(realloc(scores, 8 * sizeof *scores)); // made
    int total = 0;
    for (int i = 0; i < 5; i++) total += scores[i]; // here
    printf("%d\n", total);
    free(scores);
}

CASE(a_large_block, "uninitialized-read") {
    char *tiles = hide(malloc(2 << 20)); // made
    if (tiles[1 << 20]) react();         // here
    free(tiles);
}

CASE(a_string_with_no_end, "uninitialized-read") {
    char *name = hide(malloc(16)); // made
    memcpy(name, "orc", 3);
    name[15] = '\0';
    puts(name); // here
    free(name);
}

CASE(a_field_is_saved, "uninitialized-read") {
    unit *it = spawn();
    FILE *file = fopen("save", "wb");
    fwrite(&it->health, sizeof it->health, 1, file); // here
    fclose(file);
    free(it);
}

CASE(a_field_is_packed_and_saved, "uninitialized-read") {
    unit *it = spawn();
    char packed[2] = {it->team};
    packed[1] = *(char *)&it->is_hidden; // here
    int file = open("save", O_WRONLY | O_CREAT, 0600);
    sink = (int)write(file, hide(packed), sizeof packed);
    close(file);
    free(it);
}

CASE(late_in_a_long_run, "uninitialized-read") {
    unit *it = spawn();
    for (int i = 0; i < 40000; i++) react();
    if (it->health) react(); // here
    free(it);
}

static APART bool look_up(int key, int *value) {
    if (key == 1) *value = 7;
    return key == 1;
}

CASE(a_local_that_a_call_did_not_set, "uninitialized-read") { // made
    int value;                                                // made
    look_up(sink, hide(&value));
    if (value > 0) react(); // here
}

static APART void score(int count) { // made
    int points[8];                   // made
    for (int i = 0; i < count; i++) points[i] = i;
    printf("%d\n", ((int *)hide(points))[5]); // here
}

CASE(an_item_of_a_local_array, "uninitialized-read") {
    score(sink + 6);
    score(sink + 5);
}

// An optimiser may do as it likes with this one.
CASE(a_plain_local, "") {
    int damage, roll = sink;
    hide(&roll);
    if (roll > 3) damage = 2 * roll;
    printf("%d\n", damage);
}

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static unit *published;

static void *read_published(void *unused) {
    pthread_mutex_lock(&lock);
    if (published && published->health > 0) react(); // here
    pthread_mutex_unlock(&lock);
    return unused;
}

CASE(only_in_some_schedules, "uninitialized-read") {
    pthread_t reader;
    pthread_create(&reader, NULL, read_published, NULL);
    for (int i = 0; i < 10; i++) {
        unit *it = spawn();
        pthread_mutex_lock(&lock);
        published = it;
        pthread_mutex_unlock(&lock);
        pthread_mutex_lock(&lock);
        it->health = 1;
        published = NULL;
        pthread_mutex_unlock(&lock);
        free(it);
    }
    pthread_join(reader, NULL);
}

CASE(padding_and_unused_fields_are_copied, "ok") {
    unit *it = spawn(), *copy = hide(malloc(sizeof *copy));
    *copy = *it;
    copy->kind = it->kind;
    copy = hide(realloc(copy, 2 * sizeof *copy));
    printf("%d %d\n", copy->team, copy->alive);
    free(it), free(copy);
}

CASE(padding_is_saved_and_loaded, "ok") {
    unit *it = spawn_whole(), changed = *it, loaded;
    changed.health++;
    changed.alive = 0;
    FILE *file = fopen("save", "w+b");
    fwrite(it, sizeof *it, 1, file);
    fwrite(&changed, sizeof changed, 1, file);
    for (size_t i = 0; i < sizeof *it; i++) fputc(((char *)it)[i], file);
    rewind(file);
    if (fread(&loaded, sizeof loaded, 1, file) == 1) printf("%d\n", loaded.health);
    sink = (int)write(fileno(file), it, sizeof *it);
    fclose(file);
    free(it);
}

CASE(libc_and_the_kernel_write_unseen, "ok") {
    int *number = malloc(sizeof *number), local;
    struct stat status;
    char folder[4096];
    sscanf("-1094795586 5", "%d %d", number, &local); // The first has the pattern's very bytes.
    if (*number == (int)0xbebebebe && local == 5) react();
    if (stat(".", &status) == 0 && S_ISDIR(status.st_mode)) react();
    if (getcwd(folder, sizeof folder)) printf("%c\n", folder[0]);
    free(number);
}

CASE(string_functions_look_past_the_end, "ok") {
    char *name = hide(malloc(200)), other[200];
    strcpy(name, "goblin");
    strcpy(other, name);
    printf("%zu %d %s %p\n", strlen(name), strcmp(name, other), strrchr(other, 'b'),
           (void *)strchr(name, '\xbe'));
    free(name);
}

static APART double add_up(char count, double first, ...) {
    _Alignas(64) double total = first;
    va_list more;
    va_start(more, first);
    for (hide(&total); count--;) total += va_arg(more, double);
    va_end(more);
    return total;
}

static APART int spread(char a, short b, float c, long d) {
    char large[70000];
    hide(large);
    return a + b + (int)c + (int)d;
}

CASE(a_frame_keeps_what_its_prologue_saved, "ok") {
    printf("%f\n", add_up((char)(sink + 2), 1.5, 2.5, 3.5));
    printf("%d\n", spread((char)sink, (short)sink, (float)sink, sink));
}

CASE(an_input_that_is_not_controlled, "ok") {
    int file = open("/proc/self/schedstat", O_RDONLY);
    char text[100] = "";
    sink = (int)read(file, text, sizeof text - 1);
    close(file);
    puts(text);
}
