// The state that libc keeps for all threads. After a verdict's colon is what the finding calls it.
#define _GNU_SOURCE 1
#include <arpa/inet.h>
#include <grp.h>
#include <locale.h>
#include <netdb.h>
#include <pwd.h>
#include <search.h>
#include <stdio.h>
#include <time.h>

#include "side_by_side.h"

static const time_t noon = 1600000000;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local char text[64];
static _Thread_local volatile long sink;

// Each of two threads runs its statement.
#define TOGETHER(name, verdict, one, other)     \
    static void name##_one(void) {              \
        one;                                    \
    }                                           \
    static void name##_other(void) {            \
        other;                                  \
    }                                           \
    CASE(name, verdict) {                       \
        side_by_side(name##_one, name##_other); \
    }
#define TWICE(name, verdict, statement) TOGETHER(name, verdict, statement, statement)
#define LOCKED(statement) (pthread_mutex_lock(&lock), statement, pthread_mutex_unlock(&lock))

static void use_after_the_lock(void) {
    const struct tm *parts;
    LOCKED(parts = localtime(&noon));
    strftime(text, sizeof text, "%H", parts);
}

static void use_a_home_after_the_lock(void) {
    const char *home;
    LOCKED(home = getpwuid(0)->pw_dir);
    sink = *home == 0;
}

static void split(void) {
    strcpy(text, "a,b");
    for (char *word = strtok(text, ","); word; word = strtok(NULL, ",")) sink++;
}

static void use_the_reentrant_forms(void) {
    struct tm parts;
    char *place;
    asctime_r(localtime_r(&noon, &parts), text);
    strtok_r(text, " ", &place);
    sink = mktime(gmtime_r(&noon, &parts)) + nrand48((unsigned short[3]){1});
    tmpnam(text);
}

static void use_what_glibc_keeps_apart(void) {
    sink = *strerror(2) + *strerror(9999) + *strsignal(999) + *inet_ntoa((struct in_addr){1});
    sink = rand() + random() + *localeconv()->decimal_point + (getenv("HOME") != NULL);
    sink = (getpwuid(0) != NULL) + *setlocale(LC_ALL, NULL);
}

static void parse_in_a_locale_of_its_own(void) {
    locale_t own = newlocale(LC_ALL_MASK, "C", NULL), before = uselocale(own);
    sink = (long)strtod("1.5", NULL);
    uselocale(before);
    freelocale(own);
}

// clang-format off
TWICE(localtime_twice, "data-race: result of localtime", sink = localtime(&noon)->tm_hour)
TOGETHER(gmtime_and_ctime, "data-race: result of localtime", sink = gmtime(&noon)->tm_min, ctime(&noon))
TWICE(asctime_twice, "data-race: result of asctime", asctime(&(struct tm){0}))
TWICE(a_time_is_used_after_its_lock, "data-race: result of localtime", use_after_the_lock())
TWICE(a_time_is_used_under_its_lock, "ok", LOCKED(sink = localtime(&noon)->tm_hour))
TWICE(strtok_twice, "data-race: strtok's saved position", split())
TWICE(strtok_under_a_lock, "ok", LOCKED(split()))
TWICE(reentrant_forms, "ok", use_the_reentrant_forms())
TWICE(what_glibc_keeps_apart_or_locks, "ok", use_what_glibc_keeps_apart())
TWICE(drand48_twice, "data-race: drand48's generator", drand48())
TWICE(fcvt_twice, "data-race: result of fcvt", fcvt(1.5, 2, &(int){0}, &(int){0}))
TWICE(hcreate_twice, "data-race: hsearch's table", hcreate(8))
TWICE(a_user_is_looked_up_twice, "data-race: result of getpwnam", sink = getpwnam("root")->pw_uid)
TWICE(a_home_is_used_after_its_lock, "data-race: result of getpwuid", use_a_home_after_the_lock())
TWICE(a_group_is_looked_up_twice, "data-race: result of getgrgid", sink = getgrgid(0)->gr_gid)
TWICE(a_host_is_looked_up_twice, "data-race: result of gethostbyname", sink = gethostbyname("127.0.0.1")->h_length)
TOGETHER(two_kinds_of_lookup, "ok", sink = getpwnam("root")->pw_uid, sink = getpwuid(0)->pw_uid)
TOGETHER(setenv_and_getenv, "data-race: the environment", setenv("A", "1", 1), sink = !getenv("B"))
TOGETHER(putenv_and_mktime, "data-race: the environment", putenv("TZ=UTC"), mktime(&(struct tm){0}))
TOGETHER(setenv_and_unsetenv, "ok", setenv("A", "1", 1), unsetenv("A"))
TOGETHER(a_setenv_that_changes_nothing, "ok", setenv("PATH", "", 0), sink = !getenv("B"))
TOGETHER(setlocale_and_printf, "data-race: the global locale", setlocale(LC_NUMERIC, "C"), sprintf(text, "%f", 1.5))
TOGETHER(setlocale_and_atof, "data-race: the global locale", setlocale(LC_ALL, "C"), sink = (long)atof("1.5"))
TOGETHER(setlocale_and_sscanf, "data-race: the global locale", setlocale(LC_ALL, "C"), sscanf("1.5", "%f", &(float){0}))
TOGETHER(setlocale_and_a_query, "data-race: the global locale", setlocale(LC_TIME, "C"), setlocale(LC_ALL, NULL))
TOGETHER(setlocale_and_an_integer, "ok", setlocale(LC_ALL, "C"), sprintf(text, "%d", 1))
TOGETHER(setlocale_of_another_category, "ok", setlocale(LC_TIME, "C"), sink = (long)atof("1.5"))
TOGETHER(setlocale_and_a_threads_locale, "ok", setlocale(LC_ALL, "C"), parse_in_a_locale_of_its_own())
// clang-format on
