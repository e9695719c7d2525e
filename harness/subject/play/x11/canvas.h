// canvas.h: draws what the X server would have, in a replay whose pictures are wanted. In any other
// run each function does nothing, and so it does for a NULL object.
//
// It knows images, copies and plain shapes in 24 bits of colour. It leaves out text and RENDER's
// drawing, and takes each line to be thin and solid.
#ifndef RTK_PLAY_X11_CANVAS_H
#define RTK_PLAY_X11_CANVAS_H

#include "subject/play/x11/objects.h"

typedef struct rtk_x_area {
    int x, y, width, height;
} rtk_x_area;

static inline rtk_x_area rtk_x_area_at(const rtk_x_request *request, size_t offset) {
    return (rtk_x_area){(int16_t)rtk_x_half(request, offset),
                        (int16_t)rtk_x_half(request, offset + 2), rtk_x_half(request, offset + 4),
                        rtk_x_half(request, offset + 6)};
}

// `pitch` is in bytes.
void rtk_x_canvas_put(rtk_x_object *target, rtk_x_area area, const void *pixels, size_t pitch);
void rtk_x_canvas_copy(rtk_x_object *target, rtk_x_area area, rtk_x_object *source, int x, int y);
// To the background. A width or height of 0 reaches to the edge.
void rtk_x_canvas_clear(rtk_x_object *target, rtk_x_area area);
// One of the core's requests for points, lines, rectangles, arcs or a polygon.
void rtk_x_canvas_draw(rtk_x_object *target, const rtk_x_request *request, uint32_t colour);
// Hands the window's pixels over as the frame's picture.
void rtk_x_canvas_show(rtk_x_object *window);
void rtk_x_canvas_free(rtk_x_object *it);

#endif
