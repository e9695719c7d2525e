// lives.c: live objects. Only the game thread joins and frees one, and only after its messages.
#include "lives.h"

#include <errno.h>
#include <stdlib.h>
#include <time.h>

#include "retake/probe.h"

enum { SECOND_NS = 1000000000 };

// A message in the game's queue, which owns it. A join can't take the message out of the queue, and
// cancels it instead.
typedef struct letter {
    rtk_message message;
    rtk_live *sender; // NULL once cancelled.
    struct letter *next, **link;
} letter;

struct rtk_live {
    rtk_lives *lives;
    rtk_live_desc desc;
    // Under the lock of `lives`.
    uv_thread_t thread;
    rtk_live *older, **link;
    // Under `lock`.
    uv_mutex_t lock;
    uv_cond_t stopped;
    bool stopping;
    letter *letters, **letters_end;
    // The game thread's own.
    bool joined, finishing;
};

bool rtk_lives_init(rtk_lives *lives, rtk_posts *posts) {
    *lives = (rtk_lives){.posts = posts, .game_thread = uv_thread_self()};
    return uv_mutex_init(&lives->lock) == 0;
}

void rtk_lives_deinit(rtk_lives *lives) {
    uv_mutex_destroy(&lives->lock);
}

static rtk_live *create(rtk_lives *lives, const rtk_live_desc *desc) {
    rtk_live *live = calloc(1, sizeof *live);
    if (!live) return NULL;
    if (uv_mutex_init(&live->lock) != 0) goto no_lock;
    if (uv_cond_init(&live->stopped) != 0) goto no_condition;
    rtk_probe_label(live, "live handle");
    live->lives = lives;
    live->desc = *desc;
    live->letters_end = &live->letters;
    return live;
no_condition:
    uv_mutex_destroy(&live->lock);
no_lock:
    free(live);
    return NULL;
}

static void destroy(rtk_live *live) {
    uv_cond_destroy(&live->stopped);
    uv_mutex_destroy(&live->lock);
    free(live);
}

static void reap(void *live) {
    rtk_live_join(live);
}

static void thread_main(void *argument) {
    rtk_live *live = argument;
    live->desc.run(live, live->desc.user);
    // If this is refused, teardown joins the thread.
    rtk_live_post(live, &(rtk_message){.run = reap, .user = live});
}

// One lock covers the start and the listing, so neither teardown nor a join can fall between them.
static int launch(rtk_lives *lives, rtk_live *live) {
    uv_mutex_lock(&lives->lock);
    rtk_probe_name_threads(live->desc.name);
    int error = lives->closed ? ECANCELED : -uv_thread_create(&live->thread, thread_main, live);
    rtk_probe_name_threads(NULL);
    if (!error) {
        live->older = lives->newest;
        live->link = &lives->newest;
        if (live->older) live->older->link = &live->older;
        lives->newest = live;
    }
    uv_mutex_unlock(&lives->lock);
    return error;
}

int rtk_lives_start(rtk_lives *lives, const rtk_live_desc *desc, rtk_live **handle) {
    if (handle) *handle = NULL;
    if (!desc || !desc->run) return EINVAL;
    rtk_live *live = create(lives, desc);
    if (!live) return ENOMEM;
    // Not afterwards: the thread may read it at once, and the object may even have been freed.
    if (handle) *handle = live;
    int error = launch(lives, live);
    if (error) {
        if (handle) *handle = NULL;
        destroy(live);
    }
    return error;
}

void rtk_live_stop(rtk_live *live) {
    if (!live) return;
    uv_mutex_lock(&live->lock);
    live->stopping = true;
    uv_cond_signal(&live->stopped);
    uv_mutex_unlock(&live->lock);
}

bool rtk_live_stopping(rtk_live *live) {
    uv_mutex_lock(&live->lock);
    bool stopping = live->stopping;
    uv_mutex_unlock(&live->lock);
    return stopping;
}

// The clock that a condition waits on.
static uint64_t now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * SECOND_NS + (uint64_t)now.tv_nsec;
}

bool rtk_live_sleep(rtk_live *self, uint64_t duration_ns) {
    bool endless = duration_ns > INT64_MAX; // libuv's deadline could wrap round.
    uint64_t start_ns = now_ns();
    uv_mutex_lock(&self->lock);
    while (endless && !self->stopping) uv_cond_wait(&self->stopped, &self->lock);
    for (uint64_t slept_ns = 0; !self->stopping && slept_ns < duration_ns;
         slept_ns = now_ns() - start_ns)
        uv_cond_timedwait(&self->stopped, &self->lock, duration_ns - slept_ns);
    bool stopping = self->stopping;
    uv_mutex_unlock(&self->lock);
    return !stopping;
}

static void detach(rtk_live *sender, letter *sent) {
    uv_mutex_lock(&sender->lock);
    *sent->link = sent->next;
    if (sent->next)
        sent->next->link = sent->link;
    else
        sender->letters_end = sent->link;
    sent->sender = NULL;
    uv_mutex_unlock(&sender->lock);
}

// Detached first, because the hook may join the sender.
static void settle(letter *sent, void (*hook)(void *user)) {
    if (!sent->sender) return;
    detach(sent->sender, sent);
    if (hook) hook(sent->message.user);
}

static void run_letter(void *user) {
    letter *sent = user;
    settle(sent, sent->message.run);
    free(sent);
}

static void drop_letter(void *user) {
    letter *sent = user;
    settle(sent, sent->message.drop);
    free(sent);
}

bool rtk_live_post(rtk_live *self, const rtk_message *message) {
    letter *sent = malloc(sizeof *sent);
    if (!sent) {
        if (message->drop) message->drop(message->user);
        return false;
    }
    uv_mutex_lock(&self->lock);
    *sent = (letter){.message = *message, .sender = self, .link = self->letters_end};
    *self->letters_end = sent;
    self->letters_end = &sent->next;
    uv_mutex_unlock(&self->lock);
    return rtk_posts_add(self->lives->posts,
                         &(rtk_task){.run = run_letter, .drop = drop_letter, .user = sent});
}

static void join_thread(rtk_live *live) {
    if (!live->joined) uv_thread_join(&live->thread);
    live->joined = true;
}

static void finish(rtk_lives *lives, rtk_live *live) {
    live->finishing = true;
    uv_mutex_lock(&lives->lock);
    *live->link = live->older;
    if (live->older) live->older->link = live->link;
    uv_mutex_unlock(&lives->lock);

    join_thread(live);
    while (live->letters) settle(live->letters, live->letters->message.drop);
    if (live->desc.finish) live->desc.finish(live->desc.user);
    destroy(live);
}

bool rtk_live_join(rtk_live *live) {
    if (!live) return true;
    // Asked first: once it is stopped, the game thread may free it.
    uv_thread_t caller = uv_thread_self();
    bool on_game_thread = uv_thread_equal(&caller, &live->lives->game_thread);
    rtk_live_stop(live);
    if (on_game_thread && !live->finishing) finish(live->lives, live);
    return on_game_thread;
}

void rtk_lives_close(rtk_lives *lives) {
    uv_mutex_lock(&lives->lock);
    lives->closed = true;
    for (rtk_live *live = lives->newest; live; live = live->older) rtk_live_stop(live);
    uv_mutex_unlock(&lives->lock);
}

void rtk_lives_finish(rtk_lives *lives) {
    // Every thread ends before any object is freed, since one may be looking at another.
    for (rtk_live *live = lives->newest; live; live = live->older) join_thread(live);
    // NOLINTNEXTLINE(clang-analyzer-unix.Malloc): `finish` moves `newest` on, through `link`.
    while (lives->newest) finish(lives, lives->newest);
}
