// terrain.c: four threads each bake tiles of terrain with stb. A tile is drawn with Perlin noise,
// halved into mipmaps, and compressed to DXT1.
#define STB_DXT_IMPLEMENTATION
#define STB_PERLIN_IMPLEMENTATION
#include <stdio.h>
#include <string.h>

#include <stb/stb_dxt.h>
#include <stb/stb_perlin.h>

#include "bench.h"

enum { TILES = 16, SIDE = 256, WORKERS = 4, RGBA = 4, BLOCK = 4, BLOCK_BYTES = 8 };

static atomic_int next_tile;
static unsigned long sums[TILES];

static void draw(unsigned char *pixels, int tile) {
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++) {
            float height =
                stb_perlin_fbm_noise3((float)x / 64, (float)y / 64, (float)tile, 2, 0.5f, 3);
            for (int channel = 0; channel < RGBA; channel++)
                *pixels++ = (unsigned char)(128 + height * (float)(30 + 10 * channel));
        }
}

static unsigned long compress(const unsigned char *pixels, size_t side) {
    unsigned long sum = 0;
    for (size_t y = 0; y < side; y += BLOCK)
        for (size_t x = 0; x < side; x += BLOCK) {
            unsigned char block[BLOCK][BLOCK * RGBA], packed[BLOCK_BYTES];
            for (size_t row = 0; row < BLOCK; row++)
                memcpy(block[row], pixels + ((y + row) * side + x) * RGBA, sizeof *block);
            stb_compress_dxt_block(packed, (unsigned char *)block, 0, STB_DXT_HIGHQUAL);
            for (int i = 0; i < BLOCK_BYTES; i++) sum += packed[i];
        }
    return sum;
}

// In place: each pixel is written below all that is yet to be read.
static void halve(unsigned char *pixels, size_t side) {
    unsigned char *out = pixels;
    for (size_t y = 0; y < side; y += 2)
        for (size_t x = 0; x < side; x += 2)
            for (size_t channel = 0; channel < RGBA; channel++) {
                const unsigned char *in = pixels + (y * side + x) * RGBA + channel;
                *out++ = (in[0] + in[RGBA] + in[side * RGBA] + in[side * RGBA + RGBA]) / 4;
            }
}

static void *bake(void *unused) {
    for (int tile; (tile = next_tile++) < TILES;) {
        unsigned char *pixels = malloc((size_t)SIDE * SIDE * RGBA);
        draw(pixels, tile);
        for (size_t side = SIDE; side >= BLOCK; side /= 2) {
            sums[tile] += compress(pixels, side);
            halve(pixels, side);
        }
        free(pixels);
    }
    return unused;
}

int main(void) {
    start(WORKERS, bake);
    join_all();
    unsigned long total = 0;
    for (int tile = 0; tile < TILES; tile++) total += sums[tile];
    printf("%lu\n", total);
}
