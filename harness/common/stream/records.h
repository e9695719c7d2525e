// records.h: what a subject tells its host.
#ifndef RTK_STREAM_RECORDS_H
#define RTK_STREAM_RECORDS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "common/stream/scene.h"

typedef enum rtk_record_type {
    RTK_RECORD_NAME,
    RTK_RECORD_OBJECT,
    RTK_RECORD_EVENT,
    RTK_RECORD_CHOICE,
    RTK_RECORD_MODULE,
    RTK_RECORD_FINDING,
    RTK_RECORD_END,
    RTK_RECORD_PIN,
    // A paragraph of the answer, in the form of a finding of kind RTK_OK: a heading, and its sites.
    // None comes if no object had the name.
    RTK_RECORD_WHY,
    // These three come only from a single run of a play, and the first only while it is live. Any
    // other single run sends the second if the request has `sends_frames`.
    RTK_RECORD_INPUT,
    RTK_RECORD_FRAME,
    RTK_RECORD_FILE,
    // Where each thread was as a single run met a limit, in the same form as a WHY.
    RTK_RECORD_STACKS,
    // A wait that has woken spuriously, in the same form, with a key. Only a detailed run that has
    // suppressions sends it, and once for each wait.
    RTK_RECORD_WAKE,
    // These four tell of the next record that has the form of a finding; see scene.h.
    RTK_RECORD_ORIGIN,
    RTK_RECORD_BLOCK,
    RTK_RECORD_REGISTERS,
    RTK_RECORD_WORDS,
    RTK_RECORD_PIXELS, // Only for the frames that the request's `pictures` names.
    RTK_RECORD_TURN,   // These two only if the request has `sends_turns`.
    RTK_RECORD_STOP,   // A site at which turns end, whose role is the reason. They count from 1.
    RTK_RECORD_TYPE_COUNT,
} rtk_record_type;

enum { RTK_MAX_NAME = 256, RTK_MAX_MESSAGE = 1024, RTK_MAX_SITES = 16, RTK_MAX_CALLERS = 24 };
enum { RTK_MAX_WAKES = 256, RTK_MAX_STOPS = 4096 };

// Defines the next name; they count from 1, and 0 is no name. Cut short after the text's zero byte.
typedef struct rtk_name_record {
    char text[RTK_MAX_NAME];
} rtk_name_record;

// The next event is this object's `new`. Its first `free` event ends its life.
typedef struct rtk_object_record {
    uint32_t name, kind;
} rtk_object_record;

typedef struct rtk_event_record {
    uint64_t time_ns;
    uint32_t frame;
    uint32_t depth;                         // Callbacks open on its thread.
    uint32_t thread, event, object, detail; // Names; the last two may be 0.
} rtk_event_record;

// A thread's turn has ended, by a switch or a wait.
typedef struct rtk_turn_record {
    uint64_t time_ns;
    uint64_t steps; // The thread's own count.
    uint32_t frame, epoch;
    // Names. `owner` is the object that the thread belongs to. The last two may be 0.
    uint32_t thread, next, owner, awaited;
    uint32_t stop;
} rtk_turn_record;

// Recordings store these numbers, so they never change.
typedef enum rtk_choice_kind {
    RTK_CHOICE_SWITCH = 0, // The value is the thread that goes on.
    RTK_CHOICE_DRAW = 1,   // The value is a random number, or one of several outcomes.
    // A switch without which the run's finding goes away. Each finding after it gets a last site
    // with the role `switch`: its thread stops there, and its note is the name of the thread that
    // goes on.
    RTK_CHOICE_DECISIVE_SWITCH = 2,
    // What the atomic operation at this step does under weak memory; see subject/sched/strategy.h.
    RTK_CHOICE_WEAK = 3,
    // A part of the story of an uninitialized-read (subject/detect/unset/story.h). These come last.
    RTK_CHOICE_UNSET = 4,
    // The switches of a portable schedule, which has no other kind (subject/sched/portable.h).
    RTK_CHOICE_AT_SYNC = 5,
    RTK_CHOICE_BETWEEN_SYNCS = 6,
    // A part of what a search for a desync has varied (variation.h). These come first.
    RTK_CHOICE_VARIED = 7,
    RTK_LAST_CHOICE_KIND = RTK_CHOICE_VARIED,
} rtk_choice_kind;

// A point at which a run departed from the canonical schedule. Threads count from 0, in the order
// of their start.
typedef struct rtk_choice {
    uint32_t thread;
    uint32_t kind;
    uint64_t step; // That thread's own count.
    uint64_t value;
} rtk_choice;

static inline bool rtk_choices_are_portable(const rtk_choice *choices, size_t count) {
    return count && choices->kind == RTK_CHOICE_AT_SYNC;
}

// A file of code, sent before the first finding whose callers lie in it. The executable comes
// first. Cut short like a name.
typedef struct rtk_module_record {
    uint64_t start, end; // The addresses that it covers.
    uint64_t bias;       // An address, less this, is the address in the file.
    char path[4096];
} rtk_module_record;

#define RTK_FRAME_UNKNOWN UINT32_MAX

// The roles of sites that tell of a rare outcome before the finding, and are no part of the fault.
#define RTK_ROLE_STALE "stale"
#define RTK_ROLE_OVERTAKEN "overtaken"
#define RTK_ROLE_MISSED "missed" // The store that one of those two didn't see.
#define RTK_ROLE_FAILED_SWAP "weak-swap"
#define RTK_ROLE_SPURIOUS "spurious"
#define RTK_ROLE_SIGNAL "signal" // Where the latest handler broke in.
#define RTK_ROLE_REUSED "reused"
#define RTK_ROLE_VACATED "vacated" // The free that gave up the reused address.

typedef struct rtk_site_record {
    char role[16]; // made, freed, disposed, use, free, read, write, waits, spins, started or fault.
    char thread[RTK_MAX_NAME];
    char note[RTK_MAX_NAME]; // What the thread was doing, such as "in update of 'manager'", or "".
    uint32_t frame;          // May be RTK_FRAME_UNKNOWN.
    uint32_t line;           // In the scenario, or 0.
    // One more than the events and turns before it; or with no frame, its thread's epoch. Or 0.
    uint32_t when;
    uint32_t caller_count;
    uint64_t callers[RTK_MAX_CALLERS]; // Return addresses in instrumented code, innermost first.
} rtk_site_record;

// Where one of a finding's threads came from.
typedef struct rtk_origin_record {
    uint64_t start;            // The function that pthread_create was given.
    rtk_site_record started;   // In the thread that started it.
    rtk_site_record outermost; // The thread's name, and if it is alive, its outermost calls.
} rtk_origin_record;

// A subject reads no symbols. So in a message or a note it writes this mark, a global's address in
// hex and a semicolon, and the host puts "the global 'name'" or "a global" in their place.
#define RTK_GLOBAL_MARK "\037global:"

// Cut short after its last site. A search sends no sites: the run that confirms it does.
typedef struct rtk_finding_record {
    uint32_t kind; // An rtk_verdict.
    uint32_t frame;
    uint32_t preemptions; // Switches so far away from a thread that could have gone on.
    uint32_t site_count;
    uint64_t key; // Equal for the same finding, in any run and mode, with the same binary.
    char object[RTK_MAX_NAME]; // May be empty.
    char message[RTK_MAX_MESSAGE];
    rtk_site_record sites[RTK_MAX_SITES];
} rtk_finding_record;

typedef enum rtk_ending {
    RTK_ENDED_NORMALLY,   // The verdict is the run's first finding, or ok.
    RTK_ENDED_BY_FINDING, // The verdict is `kind`.
    // It couldn't go to its end, though another schedule might. Its first finding, or inconclusive.
    RTK_ENDED_BY_LIMIT,
    RTK_ENDED_DIVERGED, // A schedule or the choices couldn't be followed: inconclusive.
    RTK_ENDED_UNSEEN,   // A search's run died without sending END; `kind` is its wait status.
    RTK_ENDED_GIVEN_UP, // At something uncontrolled. Its first finding, or inconclusive.
    RTK_ENDING_COUNT,
} rtk_ending;

// Closes the records of one run.
typedef struct rtk_end_record {
    uint32_t ending;
    uint32_t kind;
    uint32_t line; // The scenario's line that `reason` is about, or 0.
    uint64_t run;  // From 1.
    uint64_t steps, time_ns;
    char reason[RTK_MAX_MESSAGE]; // For BY_LIMIT, DIVERGED and GIVEN_UP.
} rtk_end_record;

// One line of a `schedule` block. Cut short like a name.
typedef struct rtk_pin_record {
    char text[RTK_MAX_MESSAGE];
} rtk_pin_record;

enum { RTK_INPUT_PART = 4096, RTK_MAX_INPUT = 64 << 20 };

// What the world outside told the game. `data` holds the name of its source, a zero byte, and then
// the bytes. It is cut short after those.
typedef struct rtk_input_record {
    uint32_t frame;
    uint32_t call;      // How many times the game has asked that source in this frame.
    uint32_t continues; // The next input's bytes are more of this one's.
    char data[RTK_MAX_NAME + RTK_INPUT_PART];
} rtk_input_record;

// A frame has ended; or with a `frame` of 0, a live game has gone a while without one.
typedef struct rtk_frame_record {
    uint32_t frame;
    uint32_t is_last; // The run is cut short here.
    uint64_t time_ns, steps;
    uint64_t state;   // 0: the game hashed nothing.
    uint64_t picture; // Of what it gave the screen, or 0.
} rtk_frame_record;

// A picture hash's top 16 bits say how it was made. Older recordings hold hashes that cover less,
// and that can't be compared with today's.
#define RTK_PICTURE_HASH_FORM UINT64_C(0x0002)
enum { RTK_PICTURE_HASH_BITS = 48 };

enum { RTK_PIXELS_PART = 2048, RTK_LONGEST_SIDE = 16384 };

// The next part of a frame's picture, whose rows run from the top. Cut short after its last pixel.
// A width of 0 says that the picture can't be had without `draws_all`.
typedef struct rtk_pixels_record {
    uint32_t frame, width, height;
    uint32_t pixels[RTK_PIXELS_PART]; // 0x??RRGGBB
} rtk_pixels_record;

// What a game has learnt of its surroundings that is no input. Recordings store these numbers.
typedef enum rtk_asset_kind {
    RTK_ASSET_CONTENTS, // Of a file.
    RTK_ASSET_PRESENCE, // Of a file or a folder.
    RTK_ASSET_LISTING,  // Of a folder.
    RTK_ASSET_VARIABLE, // Of the environment.
    RTK_ASSET_LENGTH,   // Of the path that a function gave. The hash is that number.
    RTK_ASSET_KINDS,
} rtk_asset_kind;

// Cut short like a name.
typedef struct rtk_file_record {
    uint64_t hash; // 0: there is no such thing.
    uint32_t kind;
    char path[RTK_MAX_NAME];
} rtk_file_record;

typedef struct rtk_record {
    rtk_record_type type;
    size_t size; // Of the body. What lies past it is stale.
    union {
        rtk_name_record name;
        rtk_object_record object;
        rtk_event_record event;
        rtk_choice choice;
        rtk_module_record module;
        rtk_finding_record finding;
        rtk_end_record end;
        rtk_pin_record pin;
        rtk_input_record input;
        rtk_frame_record frame;
        rtk_file_record file;
        rtk_pixels_record pixels;
        rtk_turn_record turn;
        rtk_site_record stop;
        rtk_origin_record origin;
        rtk_block_record block;
        rtk_registers registers;
        rtk_words_record words;
    };
} rtk_record;

#endif
