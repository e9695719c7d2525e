// Files, streams and descriptors that threads share. Each run has private files.
#define _GNU_SOURCE 1
#include <dirent.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "side_by_side.h"

static int data, descriptor;
static FILE *stream;

static void put(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    fputs(text, file);
    fclose(file);
}

// The first line, or "" if there is none.
static const char *get(const char *path) {
    static _Thread_local char line[64];
    line[0] = '\0';
    FILE *file = fopen(path, "r");
    if (file) fgets(line, sizeof line, file), fclose(file);
    return line;
}

static FILE *digits(void) {
    FILE *file = tmpfile();
    fputs("0123456789", file);
    rewind(file);
    return file;
}

static void seek_and_read(int at) {
    char digit = 0;
    lseek(descriptor, at, SEEK_SET);
    read(descriptor, &digit, 1);
    assert(digit == '0' + at); // here
}

static void read_two(void) {
    seek_and_read(2);
}

static void read_seven(void) {
    seek_and_read(7);
}

CASE(seek_then_read_on_one_descriptor, "assertion") {
    descriptor = fileno(stream = digits());
    side_by_side(read_two, read_seven);
}

static void read_through_a_copy(void) {
    int copy = dup(descriptor);
    syscall(SYS_lseek, copy, 5, SEEK_SET);
    close(copy);
}

CASE(a_copy_of_a_descriptor_shares_its_offset, "assertion") {
    descriptor = fileno(stream = digits());
    side_by_side(read_two, read_through_a_copy);
}

static void read_in_place(void) {
    char digit = 0;
    assert(pread(descriptor, &digit, 1, 4) == 1 && digit == '4');
}

CASE(pread_needs_no_offset, "ok") {
    descriptor = fileno(stream = digits());
    side_by_side(read_two, read_in_place);
}

static void seek_and_scan(void) {
    int digit = 0;
    fseek(stream, 3, SEEK_SET);
    fscanf(stream, "%1d", &digit);
    assert(digit == 3); // here
}

CASE(seek_then_read_on_one_stream, "assertion") {
    stream = digits();
    side_by_side(seek_and_scan, seek_and_scan);
}

CASE(seek_then_read_on_a_stream_in_memory, "assertion") {
    stream = fmemopen("0123456789", 10, "r");
    side_by_side(seek_and_scan, seek_and_scan);
}

static void seek_and_scan_locked(void) {
    flockfile(stream);
    seek_and_scan();
    data += getc_unlocked(stream);
    funlockfile(stream);
}

CASE(seek_then_read_under_the_streams_lock, "ok") {
    stream = digits();
    side_by_side(seek_and_scan_locked, seek_and_scan_locked);
}

static void save_in_place(void) {
    put("save", "level 2");
}

static void load_if_there(void) {
    if (access("save", F_OK) == 0) assert(strcmp(get("save"), "level 2") == 0); // here
}

CASE(a_file_is_read_half_written, "assertion") {
    side_by_side(save_in_place, load_if_there);
}

static void save_by_rename(void) {
    put("save.part", "level 2");
    data = 1;
    rename("save.part", "save");
}

static void load_and_use(void) {
    while (access("alias", F_OK) != 0) continue;
    assert(data == 1 && strcmp(get("alias"), "level 2") == 0);
}

CASE(a_rename_hands_over_to_a_thread_that_polls, "ok") {
    symlink("./save", "alias");
    side_by_side(save_by_rename, load_and_use);
}

static void append_a_line(void) {
    data = 1;
    FILE *log = fopen("log", "a");
    fputs("ready", log);
    fclose(log);
}

static void follow_the_log(void) {
    FILE *log = fopen("log", "r");
    while (getc(log) == EOF) clearerr(log);
    assert(data == 1);
    fclose(log);
}

CASE(a_write_hands_over_to_a_thread_that_reads, "ok") {
    put("log", "");
    side_by_side(append_a_line, follow_the_log);
}

static void wait_for_a_file(void) {
    while (access("never", F_OK) != 0) continue; // here
}

static void do_nothing(void) {}

CASE(a_thread_polls_for_a_file_that_nobody_makes, "livelock") {
    side_by_side(wait_for_a_file, do_nothing);
}

static void log_around_a_count(void) {
    FILE *log = fopen("log", "a");
    printf("before\n"), fprintf(stream, "before\n"), fputs("before\n", log), fflush(log);
    data++; // here
    printf("after\n"), fprintf(stream, "after\n"), fputs("after\n", log), fclose(log);
}

CASE(logging_hides_no_race, "data-race") {
    stream = fopen("log", "a");
    side_by_side(log_around_a_count, log_around_a_count);
}

static void log_a_record(void) {
    fputc('[', stream);
    fprintf(stream, "]");
}

CASE(records_in_a_log_interleave, "assertion") {
    stream = fopen("log", "w");
    side_by_side(log_a_record, log_a_record);
    fclose(stream);
    assert(strcmp(get("log"), "[][]") == 0); // here
}

static void check_then_create(void) {
    struct stat status;
    if (stat("cache", &status) != 0) assert(mkdir("cache", 0700) == 0); // here
}

CASE(check_then_create_a_folder, "assertion") {
    side_by_side(check_then_create, check_then_create);
}

static void count_under_a_lock_file(void) {
    int lock;
    while ((lock = open("lock", O_CREAT | O_EXCL | O_WRONLY, 0600)) < 0) sched_yield();
    data++;
    close(lock);
    unlink("lock");
}

CASE(a_lock_file_orders_its_holders, "ok") {
    side_by_side(count_under_a_lock_file, count_under_a_lock_file);
}

static void evict(void) {
    remove("entry");
}

static void open_what_is_listed(void) {
    DIR *folder = opendir(".");
    for (struct dirent *entry; (entry = readdir(folder));)
        if (strcmp(entry->d_name, "entry") == 0) assert(*get("entry")); // here
    closedir(folder);
}

CASE(a_listed_file_is_gone_when_opened, "assertion") {
    put("entry", "x");
    side_by_side(open_what_is_listed, evict);
}

static void move_the_folder(void) {
    rename("old", "new");
}

static void open_under_the_folder(void) {
    if (access("old/deep/file", R_OK) == 0) assert(*get("old/deep/file")); // here
}

CASE(a_folder_is_renamed_above_an_open, "assertion") {
    mkdir("old", 0700), mkdir("old/deep", 0700), put("old/deep/file", "x");
    side_by_side(open_under_the_folder, move_the_folder);
}

// With each call under a lock, none races with the close.
static pthread_mutex_t calls = PTHREAD_MUTEX_INITIALIZER;
#define LOCKED(call) (pthread_mutex_lock(&calls), call, pthread_mutex_unlock(&calls))

static void close_twice(void) {
    int map;
    LOCKED(map = open("/dev/null", O_RDONLY));
    LOCKED(close(map));
    LOCKED(close(map));
}

static void write_a_replay(void) {
    int replay;
    ssize_t written;
    LOCKED(replay = open("/dev/null", O_WRONLY));
    LOCKED(written = write(replay, "turn", 4));
    assert(written == 4); // here
    LOCKED(close(replay));
}

CASE(a_descriptor_is_closed_twice, "assertion") {
    side_by_side(close_twice, write_a_replay);
}

static void close_the_stream(void) {
    fclose(stream);
}

static void get_a_byte(void) {
    getc(stream); // here
}

CASE(a_stream_is_closed_under_its_reader, "use-after-free") {
    stream = digits();
    side_by_side(close_the_stream, get_a_byte);
}

static void use_a_file_of_its_own(void) {
    char path[] = "own-XXXXXX", byte;
    int own = mkstemp(path);
    assert(write(own, "x", 1) == 1 && lseek(own, 0, SEEK_SET) == 0 && read(own, &byte, 1) == 1);
    close(own);
    put(path, "again");
    printf("%s\n", get(path));
    unlink(path);
}

CASE(threads_keep_to_their_own_files, "ok") {
    side_by_side(use_a_file_of_its_own, use_a_file_of_its_own);
}

static void read_a_long_stream(void) {
    FILE *zeros = fopen("/dev/zero", "r");
    for (int i = 0; i < 3000; i++) assert(getc(zeros) == 0);
    fclose(zeros);
}

CASE(threads_read_their_own_streams_by_the_byte, "ok") {
    side_by_side(read_a_long_stream, read_a_long_stream);
}

static void count_under_flock(void) {
    int own = open("lock", O_RDWR | O_CREAT, 0600);
    assert(flock(own, LOCK_EX) == 0);
    data++;
    sched_yield();
    close(own);
}

CASE(flock_keeps_threads_apart, "ok") {
    side_by_side(count_under_flock, count_under_flock);
}

static void count_under_a_lock(int command) {
    int own = open("lock", O_RDWR | O_CREAT, 0600);
    assert(fcntl(own, command, &(struct flock){.l_type = F_WRLCK}) == 0);
    data++; // here
    sched_yield();
    assert(fcntl(own, command, &(struct flock){.l_type = F_UNLCK}) == 0);
}

static void count_under_a_descriptions_lock(void) {
    count_under_a_lock(F_OFD_SETLKW);
}

static void count_under_a_process_lock(void) {
    count_under_a_lock(F_SETLKW);
}

CASE(a_lock_of_a_description_keeps_threads_apart, "ok") {
    side_by_side(count_under_a_descriptions_lock, count_under_a_descriptions_lock);
}

CASE(the_two_kinds_of_record_lock_exclude_each_other, "ok") {
    side_by_side(count_under_a_descriptions_lock, count_under_a_process_lock);
}

CASE(a_lock_of_the_process_keeps_no_thread_out, "data-race") {
    side_by_side(count_under_a_process_lock, count_under_a_process_lock);
}

static void lock_in_turn(const char *first, const char *second) {
    int one = open(first, O_RDWR | O_CREAT, 0600), other = open(second, O_RDWR | O_CREAT, 0600);
    flock(one, LOCK_EX);
    flock(other, LOCK_EX); // here
    close(one), close(other);
}

static void lock_forwards(void) {
    lock_in_turn("a", "b");
}

static void lock_backwards(void) {
    lock_in_turn("b", "a");
}

CASE(file_locks_are_taken_in_both_orders, "deadlock") {
    side_by_side(lock_forwards, lock_backwards);
}

static ssize_t count_bytes(void *cookie, const char *bytes, size_t size) {
    (void)cookie, (void)bytes;
    int before = data;
    sched_yield();
    data = before + (int)size;
    return (ssize_t)size;
}

static void print_and_flush_all(void) {
    fprintf(stream, "four");
    fflush(NULL);
}

CASE(a_custom_stream_runs_its_functions_under_its_lock, "ok") {
    stream = fopencookie(NULL, "w", (cookie_io_functions_t){.write = count_bytes});
    side_by_side(print_and_flush_all, print_and_flush_all);
    fclose(stream);
    assert(data == 8);
}
