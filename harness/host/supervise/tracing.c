// tracing.c: reads the program and the libraries that it starts with. One command starts many
// subjects, so the latest answer is kept.
#include "host/supervise/tracing.h"

#include <fcntl.h>
#include <pthread.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "host/binary/build.h"
#include "host/binary/traceable.h"
#include "host/supervise/environment.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static struct {
    rtk_text question;  // The build and the patterns.
    rtk_text libraries; // The loader's list.
    rtk_text table;
    bool ok;
    rtk_error error;
} latest;

static bool names_functions(const rtk_plan *plan) {
    return plan->traced.count || plan->frame_at.count;
}

// With this variable the loader prints `name => path (address)` for each, and runs nothing.
static void list_libraries(const rtk_target *target, rtk_text *out) {
    rtk_strings environment = {0};
    rtk_environment_restore(&target->variables, &environment);
    rtk_environment_set(&environment, "LD_TRACE_LOADED_OBJECTS=1");
    RTK_PUSH(&environment, NULL);
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) == 0) {
        posix_spawn_file_actions_t actions;
        posix_spawn_file_actions_init(&actions);
        posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
        if (target->folder) posix_spawn_file_actions_addchdir_np(&actions, target->folder);
        pid_t child = 0;
        bool started =
            posix_spawn(&child, target->binary, &actions, NULL,
                        (char *[]){(char *)target->binary, NULL}, (char **)environment.items) == 0;
        posix_spawn_file_actions_destroy(&actions);
        close(ends[1]);
        char bytes[4096];
        for (ssize_t size; (size = read(ends[0], bytes, sizeof bytes)) > 0;)
            rtk_text_add(out, bytes, (size_t)size);
        close(ends[0]);
        if (started) waitpid(child, NULL, 0);
    }
    free(environment.items);
}

static const char *file_name(const char *path) {
    return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

static bool is_users_library(const char *path) {
    return strcmp(file_name(path), "libretake-hooks.so") != 0 && rtk_build_is_instrumented(path);
}

static bool add_libraries(const rtk_target *target, rtk_traceable *all,
                          rtk_name_patterns *patterns) {
    list_libraries(target, &latest.libraries);
    char *lines = rtk_strdup(rtk_text_string(&latest.libraries)), *rest = lines;
    bool ok = true;
    for (char *line; ok && (line = strsep(&rest, "\n")) != NULL;) {
        char *arrow = strstr(line, " => "), *end = strrchr(line, '(');
        const char *name = arrow ? arrow + strlen(" => ") : line + strspn(line, "\t");
        if (!end || end <= name) continue;
        end[-1] = '\0';
        rtk_text path = {0};
        if (name[0] != '/' && target->folder) rtk_text_printf(&path, "%s/", target->folder);
        rtk_text_puts(&path, name);
        if (is_users_library(path.bytes))
            ok = rtk_traceable_add(all, path.bytes, file_name(name), patterns, &latest.error);
        rtk_text_free(&path);
    }
    free(lines);
    return ok;
}

static bool check_matched(const rtk_target *target, const rtk_name_patterns *patterns) {
    for (size_t i = 0; i < patterns->count; i++) {
        const rtk_name_pattern *it = &patterns->items[i];
        // What one build must leave out, another may not have at all.
        if (it->has_matched || it->excludes) continue;
        rtk_fail(&latest.error, target->path, RTK_NOWHERE, "%s '%s' matches no function",
                 it->option, it->given);
        return rtk_hint(
            &latest.error,
            "give a name such as Game::Tick or '*::Update', from the program or a library "
            "that it is linked with; constructors and destructors never match, and the "
            "compiler drops an unused function");
    }
    return true;
}

static void lay_out(rtk_traceable *all, const rtk_plan *plan) {
    rtk_tracing head = {.marks_frames = plan->frame_at.count};
    if (latest.ok) {
        head.function_count = (uint32_t)all->functions.count;
        head.table_count = (uint32_t)all->tables.count;
    } else {
        head.obstacle = rtk_traceable_string(all, latest.error.cause);
    }
    size_t functions = head.function_count * sizeof *all->functions.items,
           tables = head.table_count * sizeof *all->tables.items;
    rtk_text_add(&latest.table, (const char *)&head, sizeof head);
    if (functions) rtk_text_add(&latest.table, (const char *)all->functions.items, functions);
    if (tables) rtk_text_add(&latest.table, (const char *)all->tables.items, tables);
    rtk_text_add(&latest.table, rtk_text_string(&all->strings), all->strings.size);
}

static void answer(const rtk_target *target, const rtk_plan *plan) {
    rtk_text_free(&latest.table);
    rtk_text_free(&latest.libraries);
    rtk_traceable all = {0};
    rtk_name_patterns patterns = rtk_name_patterns_of(plan);
    if (!target->binary || rtk_build_kind_of(target->binary) == RTK_BUILD_UNKNOWN) {
        rtk_fail(&latest.error, target->path, RTK_NOWHERE,
                 "--trace and --frame-at can't look for functions in a script");
        latest.ok = rtk_hint(&latest.error, "name the program that it starts, with -- PROGRAM");
    } else {
        latest.ok = rtk_traceable_add(&all, target->binary, NULL, &patterns, &latest.error) &&
                    add_libraries(target, &all, &patterns) && check_matched(target, &patterns);
    }
    lay_out(&all, plan);
    rtk_name_patterns_free(&patterns);
    rtk_traceable_free(&all);
}

// Takes the lock, and leaves it to the caller to release.
static void ask(const rtk_target *target, const rtk_plan *plan) {
    char hash[RTK_HASH_TEXT] = "";
    if (target->binary) rtk_build_hash(target->binary, hash);
    rtk_text question = {0};
    rtk_text_printf(&question, "%s %s", hash, target->binary ? target->binary : "");
    for (size_t i = 0; i < plan->frame_at.count; i++)
        rtk_text_printf(&question, "\nframe %s", plan->frame_at.items[i]);
    for (size_t i = 0; i < plan->traced.count; i++)
        rtk_text_printf(&question, "\ntrace %s", plan->traced.items[i]);
    pthread_mutex_lock(&lock);
    if (strcmp(question.bytes, rtk_text_string(&latest.question)) != 0) answer(target, plan);
    rtk_text_free(&latest.question);
    latest.question = question;
}

bool rtk_tracing_check(const rtk_target *target, const rtk_plan *plan, rtk_error *error) {
    if (!names_functions(plan)) return true;
    // The libraries may have been built again, even if the program is the same.
    pthread_mutex_lock(&lock);
    rtk_text_free(&latest.question);
    pthread_mutex_unlock(&lock);
    ask(target, plan);
    bool ok = latest.ok;
    if (!ok) *error = latest.error;
    pthread_mutex_unlock(&lock);
    return ok;
}

void rtk_tracing_table(const rtk_target *target, const rtk_plan *plan, rtk_text *out) {
    if (!names_functions(plan)) return;
    ask(target, plan);
    rtk_text_add(out, latest.table.bytes, latest.table.size);
    pthread_mutex_unlock(&lock);
}

void rtk_tracing_judge_module(const char *path, rtk_run_result *run) {
    if (!names_functions(&run->plan) || run->verdict != RTK_OK) return;
    ask(&run->target, &run->plan);
    rtk_text listed = {0};
    rtk_text_printf(&listed, "%s (", file_name(path));
    if (!strstr(rtk_text_string(&latest.libraries), listed.bytes) && is_users_library(path)) {
        rtk_traceable all = {0};
        rtk_name_patterns patterns = rtk_name_patterns_of(&run->plan);
        rtk_error unused;
        if (!rtk_traceable_add(&all, path, NULL, &patterns, &unused) || all.functions.count)
            rtk_run_make_inconclusive(run,
                                      "retake can't follow functions in %s, which was loaded by "
                                      "dlopen; load it at the start, with --env LD_PRELOAD=%s",
                                      file_name(path), path);
        rtk_name_patterns_free(&patterns);
        rtk_traceable_free(&all);
    }
    pthread_mutex_unlock(&lock);
    rtk_text_free(&listed);
}
