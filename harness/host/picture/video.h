// video.h: has ffmpeg encode a run's pictures, in the format that the file's name suggests.
#ifndef RTK_PICTURE_VIDEO_H
#define RTK_PICTURE_VIDEO_H

#include "common/base/error.h"
#include "host/model/image.h"
#include "host/model/play.h"

typedef struct rtk_video rtk_video;

// `ffmpeg` is that program's path, and `play` gives the frame rate. Borrows the strings. NULL if
// the file can't be made.
rtk_video *rtk_video_open(const char *ffmpeg, const char *path, const rtk_play *play,
                          rtk_error *error);
// False once ffmpeg has failed. The first picture gives the size, and later ones are fitted to it.
bool rtk_video_add(rtk_video *video, uint64_t time_ns, const rtk_image *image);
// Releases the video. The file appears whole, or not at all; with no picture, it doesn't.
bool rtk_video_close(rtk_video *video, rtk_error *error);

#endif
