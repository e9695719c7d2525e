// posts.c: the queue of tasks. Each gets exactly one of `run` and `drop`, never under the lock.
//
// A libuv loop is not thread-safe, but nor is it tied to a thread. So the lock guards it, and any
// thread can hand work straight to the pool.
#include "posts.h"

#include <stdlib.h>
#include <uv.h>

#include "retake/probe.h"

struct rtk_post {
    uv_work_t request;
    rtk_task task;
    rtk_post *next;
};

struct rtk_posts {
    uv_mutex_t lock;
    rtk_post *ready, **ready_end;
    uv_loop_t *loop; // Made for the first task with `work`.
    size_t working;
    bool closed;
};

rtk_posts *rtk_posts_create(void) {
    rtk_posts *posts = calloc(1, sizeof *posts);
    if (!posts) return NULL;
    if (uv_mutex_init(&posts->lock) != 0) {
        free(posts);
        return NULL;
    }
    rtk_probe_label(posts, "posts");
    posts->ready_end = &posts->ready;
    return posts;
}

static void make_ready(rtk_posts *posts, rtk_post *post) {
    *posts->ready_end = post;
    posts->ready_end = &post->next;
}

static rtk_post *take_ready(rtk_posts *posts) {
    rtk_post *batch = posts->ready;
    posts->ready = NULL;
    posts->ready_end = &posts->ready;
    return batch;
}

static void do_work(uv_work_t *request) {
    const rtk_post *post = request->data;
    post->task.work(post->task.user);
}

static void after_work(uv_work_t *request, int status) {
    (void)status; // Nothing cancels a request.
    rtk_posts *posts = request->loop->data;
    posts->working--;
    make_ready(posts, request->data);
}

static bool open_loop(rtk_posts *posts) {
    uv_loop_t *loop = calloc(1, sizeof *loop);
    if (!loop || uv_loop_init(loop) != 0) {
        free(loop);
        return false;
    }
    loop->data = posts;
    posts->loop = loop;
    return true;
}

static bool enqueue(rtk_posts *posts, rtk_post *post) {
    if (posts->closed) return false;
    if (!post->task.work) {
        make_ready(posts, post);
        return true;
    }
    if (!posts->loop && !open_loop(posts)) return false;
    post->request.data = post;
    rtk_probe_name_threads("pool");
    int status = uv_queue_work(posts->loop, &post->request, do_work, after_work);
    rtk_probe_name_threads(NULL);
    if (status == 0) posts->working++;
    return status == 0;
}

bool rtk_posts_add(rtk_posts *posts, const rtk_task *task) {
    rtk_post *post = calloc(1, sizeof *post);
    if (post) {
        post->task = *task;
        uv_mutex_lock(&posts->lock);
        bool queued = enqueue(posts, post);
        uv_mutex_unlock(&posts->lock);
        if (queued) return true;
        free(post);
    }
    if (task->drop) task->drop(task->user);
    return false;
}

rtk_post *rtk_posts_take(rtk_posts *posts) {
    uv_mutex_lock(&posts->lock);
    if (posts->working > 0) uv_run(posts->loop, UV_RUN_NOWAIT);
    rtk_post *batch = take_ready(posts);
    uv_mutex_unlock(&posts->lock);
    return batch;
}

static void finish(rtk_post *batch, bool run) {
    while (batch) {
        rtk_post *post = batch;
        batch = post->next;
        void (*hook)(void *user) = run ? post->task.run : post->task.drop;
        if (hook) hook(post->task.user);
        free(post);
    }
}

void rtk_posts_run(rtk_post *batch) {
    finish(batch, true);
}

void rtk_posts_close(rtk_posts *posts) {
    uv_mutex_lock(&posts->lock);
    posts->closed = true;
    rtk_post *pending = take_ready(posts);
    uv_mutex_unlock(&posts->lock);
    // Drop the tasks before waiting for the pool, because pool work may be waiting for one.
    finish(pending, false);

    // From here, other threads read only `closed`.
    if (!posts->loop) return;
    if (posts->working > 0) uv_run(posts->loop, UV_RUN_DEFAULT);
    uv_loop_close(posts->loop);
    free(posts->loop);
    posts->loop = NULL;
    finish(take_ready(posts), false);
}

void rtk_posts_destroy(rtk_posts *posts) {
    if (!posts) return;
    uv_mutex_destroy(&posts->lock);
    free(posts);
}
