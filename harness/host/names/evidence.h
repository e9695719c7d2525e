// evidence.h: decides what lies at an address of a finding's scene.
#ifndef RTK_NAMES_EVIDENCE_H
#define RTK_NAMES_EVIDENCE_H

#include "host/names/frames.h"
#include "host/names/path.h"

// Each of its parts may be missing, and is then zero.
typedef struct rtk_identity {
    Dwarf_Die variable;     // The global or local that holds the address.
    const rtk_scope *scope; // Of a local.
    rtk_type whole;         // The type of its heap block, or of that's elements.
    bool is_array;
    rtk_path path; // From the best object that holds it.
} rtk_identity;

typedef struct rtk_inquiry rtk_inquiry;

// `code` is the source of the lines at fault. All three are borrowed.
rtk_inquiry *rtk_inquiry_open(rtk_program *program, const rtk_scene *scene, const char *code);
void rtk_inquiry_close(rtk_inquiry *inquiry);

// `is_touched`: those lines touched the very byte, so a field that they name is the more likely.
void rtk_identify(rtk_inquiry *inquiry, uint64_t address, bool is_touched, rtk_identity *out);
// The field or variable that points at the start of the address's heap block. False for none.
bool rtk_identify_holder(rtk_inquiry *inquiry, uint64_t address, rtk_identity *out);

#endif
