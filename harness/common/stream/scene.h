// scene.h: the records from which the host works out what the source calls a finding's memory and
// threads. A subject reads no symbols, so it sends what a debugger would look at: registers, and
// the words of memory that may be pointers. They come just before their finding, in a detailed run.
#ifndef RTK_STREAM_SCENE_H
#define RTK_STREAM_SCENE_H

#include <stdint.h>

// A message or a note mentions an address as RTK_MENTION_OPEN, a letter of rtk_mention, the address
// in hex, a semicolon, the words to show if the host finds no better, and RTK_MENTION_CLOSE.
#define RTK_MENTION_OPEN "\035"
#define RTK_MENTION_CLOSE "\036"

typedef enum rtk_mention {
    RTK_MENTION_WHOLE = 'w',  // The block or variable that holds the address.
    RTK_MENTION_PART = 'p',   // The field at that very byte.
    RTK_MENTION_NAME = 'n',   // The same, as a bare name that follows the words.
    RTK_MENTION_FIELD = 'f',  // The same in brackets, and only if it is a field.
    RTK_MENTION_THREAD = 't', // The words are a thread's name, and the address is 0.
} rtk_mention;

// Registers go by their DWARF numbers. Only the stack pointer and those that a call preserves are
// known.
#if defined(__x86_64__)
enum { RTK_REGISTER_COUNT = 17, RTK_STACK_REGISTER = 7 };
#define RTK_KNOWN_REGISTERS 0xf0c8u
#else
enum { RTK_REGISTER_COUNT = 32, RTK_STACK_REGISTER = 31 };
#define RTK_KNOWN_REGISTERS 0xfff80000u
#endif

typedef struct rtk_registers {
    uint64_t values[RTK_REGISTER_COUNT];
    uint64_t pc; // Just past an instruction, as a return address is.
} rtk_registers;

typedef struct rtk_word {
    uint64_t address, value;
} rtk_word;

enum { RTK_WORDS_IN_A_RECORD = 256 };

// Cut short after its last word.
typedef struct rtk_words_record {
    rtk_word words[RTK_WORDS_IN_A_RECORD];
} rtk_words_record;

enum { RTK_MAKERS = 12 };

// A heap block, live or freed.
typedef struct rtk_block_record {
    uint64_t address, size;
    uint32_t is_one_object;      // It is from `new`.
    uint32_t is_array;           // It is from `new[]`.
    uint64_t makers[RTK_MAKERS]; // Return addresses, innermost first, and then zeros.
} rtk_block_record;

#endif
