// physics.c [STEPS]: balls in a box, stepped by four threads. Each step sorts the balls into a
// grid, finds the contacts, solves them in several passes and integrates. Workers take batches of
// balls from a shared counter, so a ball changes hands, and its neighbours are read by all.
#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>

#include "bench.h"

enum { BALLS = 16384, SIDE = 160, WORKERS = 4, BATCH = 256, PASSES = 4, MOST_CONTACTS = 8 };

static const float RADIUS = 0.5f, STEP_S = 1.0f / 60, GRAVITY = -10;

typedef struct vector {
    float x, y;
} vector;

typedef struct contact {
    int other;
    vector normal;
    float depth;
} contact;

typedef struct ball {
    vector position, velocity, push;
    float inverse_mass;
    int next_in_cell, contact_count;
    contact contacts[MOST_CONTACTS];
} ball;

static ball *balls;
static int first_in_cell[SIDE * SIDE];
static pthread_barrier_t stage_end;
static atomic_int next_batch;
static long steps;

static inline vector add_scaled(vector a, float scale, vector b) {
    return (vector){a.x + scale * b.x, a.y + scale * b.y};
}

static inline float dot(vector a, vector b) {
    return a.x * b.x + a.y * b.y;
}

static void fill_grid(void) {
    memset(first_in_cell, -1, sizeof first_in_cell);
    for (int i = 0; i < BALLS; i++) {
        int *first = &first_in_cell[(int)balls[i].position.y * SIDE + (int)balls[i].position.x];
        balls[i].next_in_cell = *first;
        *first = i;
    }
}

static void collide(ball *it, int other) {
    vector apart = add_scaled(it->position, -1, balls[other].position);
    float squared = dot(apart, apart);
    if (squared >= 4 * RADIUS * RADIUS || squared == 0 || it->contact_count == MOST_CONTACTS)
        return;
    float distance = sqrtf(squared);
    it->contacts[it->contact_count++] =
        (contact){other, {apart.x / distance, apart.y / distance}, 2 * RADIUS - distance};
}

static void find_contacts(ball *it) {
    it->contact_count = 0;
    int column = (int)it->position.x, row = (int)it->position.y;
    for (int y = row - 1; y <= row + 1; y++)
        for (int x = column - 1; x <= column + 1; x++)
            for (int i = first_in_cell[y * SIDE + x]; i >= 0; i = balls[i].next_in_cell)
                collide(it, i);
}

static void solve(ball *it) {
    it->push = (vector){0, 0};
    for (const contact *at = it->contacts; at < it->contacts + it->contact_count; at++) {
        const ball *other = &balls[at->other];
        float closing = dot(add_scaled(other->velocity, -1, it->velocity), at->normal);
        float impulse = (closing + 0.1f * at->depth / STEP_S) / 2;
        float share = it->inverse_mass / (it->inverse_mass + other->inverse_mass);
        if (impulse > 0) it->push = add_scaled(it->push, impulse * share, at->normal);
    }
}

static void apply(ball *it) {
    it->velocity = add_scaled(it->velocity, 1, it->push);
}

static void keep_inside(float *position, float *velocity) {
    if (*position >= 1 && *position <= SIDE - 2) return;
    *position = *position < 1 ? 1 : SIDE - 2;
    *velocity = 0;
}

static void integrate(ball *it) {
    it->velocity.y += GRAVITY * STEP_S;
    it->position = add_scaled(it->position, STEP_S, it->velocity);
    keep_inside(&it->position.x, &it->velocity.x);
    keep_inside(&it->position.y, &it->velocity.y);
}

// The last thread to end the stage does `alone`, if there is one.
static void end_stage(void (*alone)(void)) {
    if (pthread_barrier_wait(&stage_end) != 0) {
        next_batch = 0;
        if (alone) alone();
    }
    pthread_barrier_wait(&stage_end);
}

static void stage(void (*work)(ball *)) {
    for (int first; (first = BATCH * next_batch++) < BALLS; sched_yield())
        for (int i = first; i < first + BATCH; i++) work(&balls[i]);
    end_stage(NULL);
}

static void *worker(void *unused) {
    for (long step = 0; step < steps; step++) {
        end_stage(fill_grid);
        stage(find_contacts);
        for (int pass = 0; pass < PASSES; pass++) {
            stage(solve);
            stage(apply);
        }
        stage(integrate);
    }
    return unused;
}

int main(int argc, char **argv) {
    steps = argument(argc, argv, 1, 10);
    balls = calloc(BALLS, sizeof *balls);
    for (int i = 0; i < BALLS; i++) {
        int column = i % (SIDE - 4), row = i / (SIDE - 4);
        balls[i].position =
            (vector){1 + 0.98f * (float)column + 0.49f * (float)(row % 2), 1 + 0.86f * (float)row};
        balls[i].inverse_mass = 1.0f / (float)(1 + i % 3);
    }
    pthread_barrier_init(&stage_end, NULL, WORKERS);
    start(WORKERS, worker);
    join_all();
    double height = 0;
    for (int i = 0; i < BALLS; i++) height += balls[i].position.y;
    printf("%.3f\n", height / BALLS);
    free(balls);
}
