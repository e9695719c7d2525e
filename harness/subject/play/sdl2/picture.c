// picture.c: hashes where and in what colours a frame draws, so that a game with no probes still
// shows a replay that has gone another way. Pixels are left out, since SDL's own vary by machine.
//
// The letters: . nothing; b a byte; n a number; t a handle; f a float; d a double; p a point;
// q a rectangle; P, Q and V points, rectangles or vertices, as many as the next argument says.
#include <string.h>

#include "subject/play/frames.h"
#include "subject/play/sdl2/device.h"

enum { POINT = 8, RECTANGLE = 16, VERTEX = 20 };

static void add_pointed_at(const long *word, char letter) {
    size_t size = strchr("pP", letter) ? POINT : letter == 'V' ? VERTEX : RECTANGLE;
    int count = strchr("pq", letter) ? 1 : (int)word[1];
    if (*word && count > 0) rtk_frames_add_picture((const void *)*word, size * (size_t)count);
}

// After the call, which has then shown that its pointers are good.
void rtk_picture_draw(rtk_device_call *call) {
    rtk_device_answer(call);
    if (!rtk_run.is_play || rtk_run.request->mode != RTK_MODE_ONCE || (int)call->result.low) return;
    const long *word = call->words;
    const double *real = call->reals;
    for (const char *at = call->function->picture; *at; at++) {
        if (*at == 'f' || *at == 'd') {
            rtk_frames_add_picture(real++, *at == 'f' ? sizeof(float) : sizeof(double));
            continue;
        }
        if (strchr("bnt", *at)) rtk_frames_add_picture(word, *at == 'b' ? 1 : sizeof(int));
        if (strchr("pqPQV", *at)) add_pointed_at(word, *at);
        word++;
    }
}
