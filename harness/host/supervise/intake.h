// intake.h: checks each record that a subject sends, and gathers the records into runs.
#ifndef RTK_SUPERVISE_INTAKE_H
#define RTK_SUPERVISE_INTAKE_H

#include "common/stream/stream.h"
#include "host/binary/elf.h"
#include "host/model/image.h"
#include "host/store/recorder.h"
#include "host/supervise/trace_hash.h"

// What has come for the next finding.
typedef struct rtk_open_scene {
    RTK_ARRAY(rtk_origin) origins;
    RTK_ARRAY(rtk_block_record) blocks;
    RTK_ARRAY(rtk_registers) threads;
    RTK_ARRAY(rtk_word) words;
    size_t bytes; // Of all such records so far.
} rtk_open_scene;

// Whether a suppression names a finding of the run, whose sites are not resolved yet.
typedef struct rtk_known_test {
    bool (*test)(void *context, rtk_run_result *run, const rtk_finding *finding);
    void *context;
} rtk_known_test;

// Gets the pictures that it wishes for, in the order of their frames.
typedef struct rtk_picture_sink {
    rtk_picture_wish wish;
    // Both are borrowed. The subject waits meanwhile, and is stopped if this is false.
    bool (*take)(void *context, const rtk_frame *frame, const rtk_image *image);
    void *context;
    bool stops_at_miss;
    // Set to the first frame whose picture needs `wish.draws_all`. No later picture is given.
    uint32_t missed_frame;
} rtk_picture_sink;

typedef struct rtk_past_turn {
    uint64_t cell;
    uint32_t thread, next, epoch;
} rtk_past_turn;

// Set the first group of fields, and zero the rest.
typedef struct rtk_intake {
    const rtk_request *request; // The host's own copy.
    const char *path;           // The scenario's, for reasons.
    const char *folder;         // The subject's, if it isn't ours.
    rtk_recorder *recorder;     // These three may be zero.
    rtk_trace_hash *hash;
    rtk_event_sink events;
    rtk_text *pin; // NULL unless the request asks for one.
    // Of a live run, in place of `recorder`. Then `open` starts with its target and its plan.
    rtk_recorder *saver;
    // The file that is started, opened beforehand since a build may replace it during the run, and
    // its real path. Both may be NULL.
    const rtk_elf *started;
    const char *started_path;
    // As in rtk_once_task, if the request has `asks_host`. The answers go in `progress`.
    rtk_known_test is_known;
    rtk_progress *progress;
    rtk_picture_sink *pictures; // NULL unless the request wishes for some.

    rtk_runs ended;      // Each has its verdict.
    rtk_run_result open; // What has come since the last END.
    const char *fault;   // What was wrong with the record that was refused.
    rtk_event_decoder decoder;
    const char *next_kind; // Of the object whose `new` is the next event.
    RTK_ARRAY(rtk_module) modules;
    RTK_ARRAY(rtk_past_turn) turns;
    rtk_open_scene scene;
    rtk_text input;     // The parts so far of an input that spans several records.
    size_t cut_choices; // The count of choices at the last place where `open` could be cut.
    uint64_t saved_ns;
    rtk_image image;    // The picture that is coming,
    size_t image_count; // and how many of its pixels have come.
} rtk_intake;

// False if the record is wrong, which sets `fault`, or if the recorder or the sink wants no more.
bool rtk_intake_take(rtk_intake *intake, const rtk_record *record);
void rtk_intake_free(rtk_intake *intake);

// From intake_play.c. Each returns what is wrong with the record, or NULL.
const char *rtk_intake_input(rtk_intake *intake, const rtk_record *record);
const char *rtk_intake_frame(rtk_intake *intake, const rtk_record *record);
const char *rtk_intake_file(rtk_intake *intake, const rtk_record *record);
// From intake_pixels.c. As rtk_intake_take.
bool rtk_intake_pixels(rtk_intake *intake, const rtk_record *record);
// Commits a live run as if it were cut here. False if that fails.
bool rtk_intake_save(rtk_intake *intake);
bool rtk_intake_is_due_to_save(const rtk_intake *intake);
// Ends a live run that has broken off at the last place where it could be cut.
void rtk_intake_cut(const rtk_intake *intake, rtk_run_result *run);

// From intake_turns.c. The first returns what is wrong with the record, or NULL.
const char *rtk_intake_turn(rtk_intake *intake, const rtk_record *record);
void rtk_intake_place_site(const rtk_intake *intake, const rtk_site_record *sent, rtk_site *site);

// From intake_scene.c. The first returns what is wrong with the record, or NULL.
const char *rtk_intake_scene_part(rtk_intake *intake, const rtk_record *record);
// Gives the finding all that has come for it, and takes the mentions out of its texts.
void rtk_intake_close_scene(rtk_intake *intake, rtk_finding *finding);
void rtk_open_scene_free(rtk_open_scene *scene);

// Appends "FILE:LINE: ", or nothing for line 0.
void rtk_describe_line(const char *path, uint32_t line, rtk_text *out);
// Appends "was killed by SIGSEGV" or "exited with status 1".
void rtk_describe_death(int wait_status, rtk_text *out);

#endif
