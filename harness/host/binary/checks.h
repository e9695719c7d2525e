// checks.h: tells a program that was built without AddressSanitizer's checks. Any thread.
#ifndef RTK_BINARY_CHECKS_H
#define RTK_BINARY_CHECKS_H

// `retake cc` defines this symbol as it links such a program.
#define RTK_UNCHECKED_SYMBOL "__asan_left_out"

// What `ok` doesn't cover in this program, or NULL if it has the checks.
const char *rtk_note_on_checks(const char *executable);

#endif
