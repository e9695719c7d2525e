// objects.h: the windows, pixmaps and other objects that the game has made on the X server.
//
// A client numbers its objects as it makes them, so a rebuilt game's window may have another ID
// than the player's had. Windows are therefore paired with the recorded ones: in the order of their
// making, and then in the order in which they are first shown.
#ifndef RTK_PLAY_X11_OBJECTS_H
#define RTK_PLAY_X11_OBJECTS_H

#include "subject/play/x11/wire.h"

typedef struct rtk_x_object {
    bool is_window, was_shown;
    uint16_t width, height;
    uint32_t colour;      // A window's background, or a graphics context's foreground.
    uint32_t behind;      // The drawable that one of RENDER's pictures stands for.
    uint32_t back_buffer; // A window's, from DOUBLE-BUFFER.
    uint64_t digest;      // Of all that has been drawn on it or set in it, unless it is a window.
    rtk_bytes shared;     // The memory of a segment, or of a pixmap that lies in one.
    uint32_t *pixels;     // For canvas.c, which keeps their number too.
    uint16_t pixels_wide, pixels_high;
} rtk_x_object;

// NULL if there is none.
rtk_x_object *rtk_x_object_of(uint32_t id);
// A zeroed one, in place of any with that ID.
rtk_x_object *rtk_x_object_make(uint32_t id) __attribute__((returns_nonnull));
void rtk_x_object_free(uint32_t id);

// Each keeps track of windows.
void rtk_x_objects_follow(const rtk_x_request *request, uint32_t connection);
void rtk_x_objects_follow_event(const uint8_t *packet);

typedef struct rtk_x_windows {
    uint16_t made, shown;
} rtk_x_windows;

rtk_x_windows rtk_x_windows_so_far(void);

// The value for one bit of the mask that a request has at `offset`, whose values follow that.
bool rtk_x_listed_value(const rtk_x_request *request, size_t offset, uint32_t bit, uint32_t *out);

// Each replaces the IDs of windows among these words: with the recorded ones, or the other way.
void rtk_x_objects_to_tape(uint8_t *words, size_t size);
void rtk_x_objects_from_tape(uint8_t *words, size_t size);
// The connection that has the windows which this one had in the play.
uint32_t rtk_x_connection_from_tape(uint32_t recorded);

#endif
