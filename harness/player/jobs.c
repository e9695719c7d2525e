// jobs.c: `post`, `send` and `work`, which hand blocks to the game thread and a pool.
//
// The engine's own queue must order a job after its poster. Only where the player stands in for
// that queue, or drops a job, does it supply the order.
#include "player/player.h"

enum { POOL_THREADS = 4 }; // As libuv's.

typedef enum job_state { JOB_FOR_POOL, JOB_WAITING, JOB_RUNNING, JOB_RAN, JOB_DROPPED } job_state;

struct rtk_job {
    rtk_closure *on_pool, *on_game_thread;
    job_state state;
    bool is_awaited;        // Then the sender frees it.
    rtk_job *older, *newer; // Among the unfinished.
    rtk_job *next;          // In one of the player's queues.
};

typedef struct queue {
    rtk_job *first, *last;
} queue;

static rtk_job unfinished = {.older = &unfinished, .newer = &unfinished}; // The head of a ring.
static queue posts, chores;
static pthread_t pool[POOL_THREADS];
static int pool_size;
static bool closed;

static void push(queue *to, rtk_job *job) {
    job->next = NULL;
    *(to->first ? &to->last->next : &to->first) = job;
    to->last = job;
}

static void unlink_job(rtk_job *job) {
    job->older->newer = job->newer;
    job->newer->older = job->older;
}

// A dropped job is never freed, since the engine may still have it.
static void end_job(rtk_job *job, job_state state) {
    job->state = state;
    if (job->is_awaited) {
        rtk_script_release(job);
        rtk_script_wake(job);
    } else if (state == JOB_RAN) {
        free(job);
    }
}

static void drop(rtk_job *job) {
    job->state = JOB_RUNNING;
    unlink_job(job);
    rtk_script_acquire(job);
    rtk_closure_drop(job->on_pool);
    rtk_closure_drop(job->on_game_thread);
    end_job(job, JOB_DROPPED);
}

void rtk_job_work(rtk_job *job) {
    rtk_closure *closure = job->on_pool;
    job->on_pool = NULL;
    rtk_closure_run(closure);
    job->state = JOB_WAITING;
    rtk_script_release(job);
    rtk_script_wake(&unfinished);
}

void rtk_job_run(rtk_job *job) {
    if (closed) return;
    if (job->state != JOB_WAITING)
        rtk_script_give_up("the adapter called rtk_job_run twice, or before rtk_job_work");
    job->state = JOB_RUNNING;
    unlink_job(job);
    rtk_closure_run(job->on_game_thread);
    end_job(job, JOB_RAN);
}

static void post(rtk_job *job) {
    if (rtk_player_engine.post)
        rtk_player_engine.post(rtk_player.game, job);
    else
        push(&posts, job);
}

static void *serve_pool(void *unused) {
    while (!closed || unfinished.newer != &unfinished) {
        rtk_job *job = chores.first;
        if (!job) {
            rtk_script_wait(&chores, "a `work` block");
            continue;
        }
        chores.first = job->next;
        rtk_script_acquire(job);
        rtk_job_work(job);
        if (!closed) post(job);
    }
    return unused;
}

static void work(rtk_job *job) {
    if (rtk_player_engine.work) {
        rtk_player_engine.work(rtk_player.game, job);
        return;
    }
    // Start the thread before queueing the job. Teardown waits for the unfinished job, so it can't
    // try to join a thread whose handle is not stored yet.
    if (pool_size < POOL_THREADS) {
        rtk_probe_name_threads("pool");
        pthread_create(&pool[pool_size++], NULL, serve_pool, NULL);
        rtk_probe_name_threads(NULL);
    }
    push(&chores, job);
    rtk_script_wake(&chores);
}

static rtk_job *submit(const rtk_block *on_pool, const rtk_block *on_game_thread,
                       const rtk_value *slots, bool is_awaited) {
    rtk_job *job = rtk_alloc(sizeof *job);
    *job = (rtk_job){
        .on_pool = rtk_closure_make(on_pool, slots),
        .on_game_thread = rtk_closure_make(on_game_thread, slots),
        .state = on_pool ? JOB_FOR_POOL : JOB_WAITING,
        .is_awaited = is_awaited,
        .older = unfinished.older,
        .newer = &unfinished,
    };
    unfinished.older->newer = job;
    unfinished.older = job;
    rtk_script_release(job);
    (closed ? drop : on_pool ? work : post)(job);
    return is_awaited ? job : NULL;
}

void rtk_do_post(const rtk_stmt *stmt, rtk_value *slots) {
    submit(NULL, stmt->body, slots, false);
}

void rtk_do_work(const rtk_stmt *stmt, rtk_value *slots) {
    submit(stmt->body, stmt->other, slots, false);
}

void rtk_do_send(const rtk_stmt *stmt, rtk_value *slots) {
    rtk_job *job = submit(NULL, stmt->body, slots, true);
    if (job->state < JOB_RAN && rtk_on_game_thread())
        rtk_complain(RTK_DEADLOCK, NULL, "main waits for a `send` that only main can run");
    while (job->state < JOB_RAN) rtk_script_wait(job, "main to run its `send`");
    rtk_script_acquire(job);
    if (job->state == JOB_RAN) free(job);
}

// A job that one of these jobs posts waits for the next frame.
void rtk_jobs_run_posts(void) {
    rtk_job *next = posts.first;
    posts.first = NULL;
    for (rtk_job *job; (job = next);) {
        next = job->next;
        rtk_script_acquire(job);
        rtk_job_run(job);
    }
}

// Drops the queued jobs before waiting for the pool, since a `work` block may be waiting for one.
void rtk_jobs_close(void) {
    closed = true;
    while (unfinished.newer != &unfinished) {
        rtk_job *job = unfinished.newer;
        while (job != &unfinished && job->state != JOB_WAITING) job = job->newer;
        if (job != &unfinished)
            drop(job);
        else
            rtk_script_wait(&unfinished, "the end of a `work` block");
    }
    rtk_script_wake(&chores);
    for (int i = 0; i < pool_size; i++) pthread_join(pool[i], NULL);
}
