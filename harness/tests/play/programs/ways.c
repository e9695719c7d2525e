// Other ways for a game to reach the outside, chosen by name. It finds each library by dlopen.
#include <arpa/inet.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xcb/xcb.h>
#define FIND(library, name) ((__typeof__(name) *)dlsym(library, #name))
int vkCreateInstance(const void *wishes, const void *allocator, void **out);
void *vkGetInstanceProcAddr(void *instance, const char *name);
int vkEnumerateInstanceExtensionProperties(const char *layer, unsigned *count, void *out);

static void play_on_xcb(void) {
    if (dlopen("libwayland-client.so.0", RTLD_NOW)) abort();
    void *xcb = dlopen("libxcb.so.1", RTLD_NOW);
    xcb_connection_t *it = FIND(xcb, xcb_connect)(NULL, NULL);
    xcb_window_t root =
        FIND(xcb, xcb_setup_roots_iterator)(FIND(xcb, xcb_get_setup)(it)).data->root;
    uint32_t window = FIND(xcb, xcb_generate_id)(it), pen = FIND(xcb, xcb_generate_id)(it);
    uint32_t wanted = XCB_EVENT_MASK_EXPOSURE | XCB_EVENT_MASK_KEY_PRESS;
    FIND(xcb, xcb_create_window)
    (it, 0, window, root, 0, 0, 600, 600, 0, 1, 0, XCB_CW_EVENT_MASK, &wanted);
    FIND(xcb, xcb_create_gc)(it, pen, window, 0, NULL);
    FIND(xcb, xcb_map_window)(it, window);
    static uint8_t pixels[600 * 600 * 4]; // One request, which needs the longer form.
    for (int type = 0; type != XCB_KEY_PRESS;) {
        FIND(xcb, xcb_flush)(it);
        type = FIND(xcb, xcb_wait_for_event)(it)->response_type;
        if (type == XCB_MAPPING_NOTIFY) continue;
        FIND(xcb, xcb_put_image)(it, 2, window, pen, 600, 600, 0, 0, 0, 24, sizeof pixels, pixels);
        printf("frame after %d\n", type);
    }
}

int main(int count, char **words) {
    if (count < 2) return 2;
    if (!strcmp(words[1], "xcb")) play_on_xcb();
    if (!strncmp(words[1], "vulkan", 6)) {
        void *vulkan = dlopen("libvulkan.so.1", RTLD_NOW), *instance;
        unsigned extensions = 0;
        FIND(vulkan, vkEnumerateInstanceExtensionProperties)(NULL, &extensions, NULL);
        __typeof__(vkCreateInstance) *create =
            FIND(vulkan, vkGetInstanceProcAddr)(NULL, "vkCreateInstance");
        if (count > 2) create(NULL, NULL, &instance);
    }
    if (!strcmp(words[1], "send") || !strcmp(words[1], "wait")) {
        struct sockaddr_in to = {AF_INET, htons(atoi(words[2])), {htonl(INADDR_LOOPBACK)}, {0}};
        int link = socket(AF_INET, SOCK_STREAM, 0);
        if (connect(link, (void *)&to, sizeof to) == 0 && *words[1] == 'w') recv(link, &to, 1, 0);
    }
}
