// pump.h: takes in what the player has done: the devices' events, and the state that they leave.
#ifndef RTK_PLAY_SDL2_PUMP_H
#define RTK_PLAY_SDL2_PUMP_H

#include "subject/play/sdl2/device.h"

// SDL_Event.
typedef union rtk_sdl_event {
    struct {
        uint32_t type, timestamp;
        long words[6];
    };
    struct {
        uint32_t header[2], id;
        uint8_t change;
    } window;
    char bytes[56];
} rtk_sdl_event;

// It is a step. `is_starved`: the game has waited for an event, and draws nothing meanwhile.
void rtk_pump(rtk_device_call *call, bool is_starved,
              int (*deliver)(rtk_device_call *call, rtk_sdl_event *event));

// Takes only the events that this call has put in the device's queue.
void rtk_pump_queued(rtk_device_call *call,
                     int (*deliver)(rtk_device_call *call, rtk_sdl_event *event));

#endif
