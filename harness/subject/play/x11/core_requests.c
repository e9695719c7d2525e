// core_requests.c: the table of requests, by their opcodes.
#include "subject/play/x11/core_requests.h"

#include "subject/base/digest.h"
#include "subject/base/map.h"

enum { FIRST_MADE_UP_ATOM = 1 << 28 };

static const rtk_x_core_request core_requests[RTK_X_FIRST_EXTENSION] = {
    [3] = {"GetWindowAttributes", RTK_X_NEAREST},
    [14] = {"GetGeometry", RTK_X_NEAREST},
    [15] = {"QueryTree", RTK_X_NEAREST},
    [16] = {"InternAtom", RTK_X_BLANK},
    [17] = {"GetAtomName", RTK_X_NOTHING},
    [20] = {"GetWindowProperty", RTK_X_BLANK},
    [21] = {"ListProperties", RTK_X_BLANK},
    [23] = {"GetSelectionOwner", RTK_X_BLANK},
    [26] = {"GrabPointer", RTK_X_NEAREST_OR_BLANK},
    [31] = {"GrabKeyboard", RTK_X_NEAREST_OR_BLANK},
    [38] = {"QueryPointer", RTK_X_NEAREST},
    [39] = {"GetMotionEvents", RTK_X_BLANK},
    [40] = {"TranslateCoordinates", RTK_X_NEAREST},
    [43] = {"GetInputFocus", RTK_X_NEAREST_OR_BLANK},
    [44] = {"QueryKeymap", RTK_X_NEAREST},
    [47] = {"QueryFont", RTK_X_NEAREST},
    [48] = {"QueryTextExtents", RTK_X_NOTHING},
    [49] = {"ListFonts", RTK_X_NOTHING},
    [50] = {"ListFontsWithInfo", RTK_X_NOTHING},
    [52] = {"GetFontPath", RTK_X_NOTHING},
    [73] = {"GetImage", RTK_X_NOTHING},
    [83] = {"ListInstalledColormaps", RTK_X_NEAREST},
    [84] = {"AllocColor", RTK_X_BLANK},
    [85] = {"AllocNamedColor", RTK_X_NOTHING},
    [86] = {"AllocColorCells", RTK_X_NOTHING},
    [87] = {"AllocColorPlanes", RTK_X_NOTHING},
    [91] = {"QueryColors", RTK_X_NOTHING},
    [92] = {"LookupColor", RTK_X_NOTHING},
    [97] = {"QueryBestSize", RTK_X_NEAREST},
    [98] = {"QueryExtension", RTK_X_BLANK},
    [99] = {"ListExtensions", RTK_X_NOTHING},
    [101] = {"GetKeyboardMapping", RTK_X_NOTHING},
    [103] = {"GetKeyboardControl", RTK_X_NEAREST},
    [106] = {"GetPointerControl", RTK_X_NEAREST},
    [108] = {"GetScreenSaver", RTK_X_NEAREST_OR_BLANK},
    [110] = {"ListHosts", RTK_X_BLANK},
    [116] = {"SetPointerMapping", RTK_X_BLANK},
    [117] = {"GetPointerMapping", RTK_X_NEAREST},
    [118] = {"SetModifierMapping", RTK_X_BLANK},
    [119] = {"GetModifierMapping", RTK_X_NEAREST},
};

const rtk_x_core_request *rtk_x_core_request_of(uint8_t opcode) {
    return opcode < RTK_X_FIRST_EXTENSION ? &core_requests[opcode] : NULL;
}

rtk_bytes rtk_x_asked_part(const rtk_x_request *request) {
    enum { LIST_FONTS = 49, LIST_FONTS_WITH_INFO, ALLOC_NAMED_COLOR = 85, LOOKUP_COLOR = 92 };
    enum { GET_KEYBOARD_MAPPING = 101 };
    switch (request->opcode) {
    case RTK_X_INTERN_ATOM:
    case RTK_X_QUERY_EXTENSION: return rtk_x_asked_name(request);
    case LIST_FONTS:
    case LIST_FONTS_WITH_INFO: return rtk_x_part(request, 4, 4u + rtk_x_half(request, 6));
    case RTK_X_ALLOC_COLOR: return rtk_x_part(request, 8, 6);
    case ALLOC_NAMED_COLOR:
    case LOOKUP_COLOR: return rtk_x_part(request, 12, rtk_x_half(request, 8));
    case GET_KEYBOARD_MAPPING: return rtk_x_part(request, 4, 2);
    default: return rtk_x_part(request, 4, SIZE_MAX);
    }
}

rtk_bytes rtk_x_blank_reply(const rtk_x_request *request) {
    static rtk_map atoms; // By their names' digests.
    static uint8_t reply[RTK_X_PACKET];
    memset(reply, 0, sizeof reply);
    reply[0] = RTK_X_REPLY;
    if (request->opcode == RTK_X_INTERN_ATOM && !request->detail) {
        rtk_bytes name = rtk_x_asked_name(request);
        uint64_t *atom = rtk_map_at(&atoms, rtk_digest(0, name.bytes, name.size));
        if (!*atom) *atom = FIRST_MADE_UP_ATOM + atoms.count;
        memcpy(reply + 8, &(uint32_t){(uint32_t)*atom}, 4);
    }
    if (request->opcode == RTK_X_ALLOC_COLOR) { // As on any screen of true colours.
        uint32_t pixel = 0;
        for (size_t i = 0; i < 6; i += 2) {
            memcpy(reply + 8 + i, &(uint16_t){rtk_x_half(request, 8 + i)}, 2);
            pixel = pixel << 8 | rtk_x_half(request, 8 + i) >> 8;
        }
        memcpy(reply + 16, &pixel, sizeof pixel);
    }
    return (rtk_bytes){reply, sizeof reply};
}
