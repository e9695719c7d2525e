// story.h: the finding `uninitialized-read`, as a run that follows its story raises it.
//
// One run can't see that unset memory matters: it takes a comparison of two. So the search works
// out the story, which says at which ticks (trail.h) the memory is made, read and used. The run
// that raises the finding logs the story after its choices, and a replay follows that.
#ifndef RTK_DETECT_UNSET_STORY_H
#define RTK_DETECT_UNSET_STORY_H

#include "subject/run/fill.h"
#include "subject/run/run.h"

// Recordings store these numbers, in the top byte of the value of an RTK_CHOICE_UNSET.
typedef enum rtk_story_part {
    RTK_STORY_MADE = 0,   // The memory is made after this tick, and before the next.
    RTK_STORY_COPIED = 1, // The memory itself is read, if what is read later is a copy.
    RTK_STORY_READ = 2,
    RTK_STORY_USED = 3,     // The first tick that another fill would change.
    RTK_STORY_SURVIVED = 4, // In place of that, the last tick of a run that unset memory ends.
    RTK_STORY_PARTS,
} rtk_story_part;

typedef struct rtk_story {
    uint64_t ticks[RTK_STORY_PARTS]; // But for the first part, 0 stands for none.
    // For the first part, the address of the unset byte. For the others the place in the code, by
    // which a replay sees that the program has been changed; or 0 for any.
    uint64_t places[RTK_STORY_PARTS];
} rtk_story;

// How a run that followed a story turned out.
typedef struct rtk_story_outcome {
    bool is_told;  // It came to the story's end.
    bool is_muted; // There, the finding was one that a suppression names.
    rtk_spared bytes;
} rtk_story_outcome;

typedef enum rtk_deed { RTK_DEED_ACCESS, RTK_DEED_CALL, RTK_DEED_OUTPUT, RTK_DEED_EXIT } rtk_deed;

// Takes the story from the end of a run's choices, and returns how many are left before it.
size_t rtk_story_read(const rtk_choice *choices, size_t count, rtk_story *out);
// `outcome` may be NULL.
void rtk_story_follow(const rtk_story *story, rtk_story_outcome *outcome);
void rtk_story_note_fresh(const rtk_thread *self, const rtk_fresh *fresh, uintptr_t pc);
// After each tick. `address` and `size` are those of an access.
void rtk_story_note_tick(const rtk_thread *self, rtk_deed deed, uintptr_t address, size_t size,
                         uintptr_t pc);

#endif
