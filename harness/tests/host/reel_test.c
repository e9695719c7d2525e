// reel_test.c: the frames that --watch keeps come back whole, and stay within their budget.
#include <criterion/criterion.h>

#include "host/watch/reel.h"

Test(reel, only_the_oldest_stills_that_are_not_needed_make_room) {
    enum { SIDE = 1024, FITTING = RTK_REEL_BUDGET / (4 * SIDE * SIDE) };
    rtk_image image = rtk_image_make(SIDE, SIDE);
    // It starts with one long run, and the rest doesn't pack at all.
    for (uint32_t i = 600; i < SIDE * SIDE; i++) image.pixels[i] = i;
    rtk_reel reel = {0};
    for (uint32_t frame = 1; frame <= FITTING + 2; frame++)
        rtk_reel_add(&reel, &(rtk_frame){.frame = frame}, &image, 2);
    cr_expect_eq(rtk_reel_at(&reel, 1)->frame, 2);
    rtk_reel_add(&reel, &(rtk_frame){.frame = FITTING + 3}, &image, FITTING);
    cr_expect_eq(rtk_reel_at(&reel, 1)->frame, 4);
    cr_expect_leq(reel.bytes, RTK_REEL_BUDGET);

    rtk_image back = rtk_still_image(rtk_reel_at(&reel, 10));
    cr_expect_arr_eq(back.pixels, image.pixels, rtk_image_count(&image) * sizeof *image.pixels);
    rtk_image_free(&back);
    rtk_image_free(&image);
    rtk_reel_clear(&reel);
}
