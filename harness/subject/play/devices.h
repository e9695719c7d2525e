// devices.h: what the rest of the harness asks of a play's devices.
#ifndef RTK_PLAY_DEVICES_H
#define RTK_PLAY_DEVICES_H

#include <pthread.h>
#include <stdbool.h>

// Loads what SDL would load as it starts. To load a library later would rule out fibers.
void rtk_devices_prepare(void);
// Whether this is a play, or the program has SDL3 or has opened a display. Only then is a library
// or a device kept from it: a platform layer can fall back on others, and a plain program may fail.
bool rtk_devices_are_for_game(void);
// As pthread_create, for a thread that a device starts, which stays outside control.
int rtk_device_start_thread(pthread_t *handle, const pthread_attr_t *attributes,
                            void *(*routine)(void *), void *argument);

#endif
