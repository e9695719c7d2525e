// marks_offset.h: where the marks of subject/base/marks.h lie. The compiler builds this number into
// each check, so objects that were built with another must be built again.
#ifndef RTK_MARKS_OFFSET_H
#define RTK_MARKS_OFFSET_H

#if defined(__x86_64__)
// At 68 TB: above retake's other regions, and below where the kernel loads a program.
#define RTK_MARKS_OFFSET 0x440000000000
#else
// At 368 GB, since some kernels give a process only 512 GB.
#define RTK_MARKS_OFFSET 0x5c00000000
#endif

#define RTK_QUOTE(number) #number
#define RTK_QUOTE_VALUE(number) RTK_QUOTE(number)
#define RTK_MARKS_OFFSET_TEXT RTK_QUOTE_VALUE(RTK_MARKS_OFFSET)

#endif
