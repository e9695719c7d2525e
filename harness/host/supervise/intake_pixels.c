// intake_pixels.c: checks the parts of each picture, and joins them. They follow their frame's end.
#include "host/supervise/intake.h"

static const char *fault_in(const rtk_intake *intake, const rtk_pixels_record *part, size_t count) {
    const rtk_image *image = &intake->image;
    if (!intake->pictures) return "a picture came that wasn't asked for";
    if (!part->frame || part->frame != rtk_play_last_frame(&intake->open.play))
        return "a picture came apart from its frame";
    if (!part->width) return NULL;
    if (!part->height || part->width > RTK_LONGEST_SIDE || part->height > RTK_LONGEST_SIDE)
        return "a picture has no possible size";
    if (intake->image_count && (part->width != image->width || part->height != image->height))
        return "a picture's parts differ in size";
    if (intake->image_count + count > (size_t)part->width * part->height)
        return "a picture has too many pixels";
    return NULL;
}

bool rtk_intake_pixels(rtk_intake *intake, const rtk_record *record) {
    const rtk_pixels_record *part = &record->pixels;
    size_t count = (record->size - offsetof(rtk_pixels_record, pixels)) / sizeof *part->pixels;
    if ((intake->fault = fault_in(intake, part, count)) != NULL) return false;
    rtk_picture_sink *sink = intake->pictures;
    if (!part->width && !sink->missed_frame) sink->missed_frame = part->frame;
    if (sink->missed_frame) return !sink->stops_at_miss;

    rtk_image *image = &intake->image;
    if (part->width != image->width || part->height != image->height) {
        rtk_image_free(image);
        *image = rtk_image_make(part->width, part->height);
    }
    uint32_t *next = image->pixels + intake->image_count;
    for (size_t i = 0; i < count; i++) next[i] = part->pixels[i] & 0xffffff;
    intake->image_count += count;
    if (intake->image_count < rtk_image_count(image)) return true;
    intake->image_count = 0;
    return sink->take(sink->context, rtk_play_frame(&intake->open.play, part->frame), image);
}
