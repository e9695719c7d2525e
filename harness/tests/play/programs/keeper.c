// keeper.c: a game that does with files what its arguments say, as pairs of a verb and a path, and
// prints each outcome. `P/` and `B/` stand for SDL's folders for the player and for the program.
#include <SDL2/SDL.h>
#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static SDL_Renderer *renderer;

static int load(const char *path) {
    FILE *file = fopen(path, "r");
    if (!file) return -errno;
    char text[16] = "";
    size_t size = fread(text, 1, sizeof text - 1, file);
    fclose(file);
    return size ? atoi(text) : 0;
}

static int put(const char *path, const char *mode) {
    FILE *file = fopen(path, mode);
    if (!file) return -errno;
    fputs("7", file);
    return fclose(file);
}

// The file stays open.
static int note(const char *path) {
    static FILE *log;
    if (!log) log = fopen(path, "a");
    fputs("8", log);
    return fflush(log);
}

static int list(const char *path) {
    DIR *folder = opendir(path);
    if (!folder) return -errno;
    for (const struct dirent *it; (it = readdir(folder));) printf("%s ", it->d_name);
    return closedir(folder);
}

static int draw(const char *variable) {
    const char *value = getenv(variable);
    return SDL_RenderFillRect(renderer, &(SDL_Rect){atoi(value ? value : "0"), 0, 1, 1});
}

static int act(const char *verb, const char *path) {
    if (!strcmp(verb, "load")) return load(path);
    if (!strcmp(verb, "save")) return put(path, "w");
    if (!strcmp(verb, "add")) return put(path, "a");
    if (!strcmp(verb, "note")) return note(path);
    if (!strcmp(verb, "list")) return list(path);
    if (!strcmp(verb, "look")) return access(path, F_OK);
    if (!strcmp(verb, "make")) return mkdir(path, 0777);
    if (!strcmp(verb, "drop")) return remove(path);
    if (!strcmp(verb, "back")) return rename(path, "backup");
    if (!strcmp(verb, "take")) return rename("backup", path);
    if (!strcmp(verb, "move")) return chdir(path);
    if (!strcmp(verb, "draw")) return draw(path);
    SDL_assert_release(!"a known verb"); // assertion
    return 0;
}

static void resolve(const char *word, char *out) {
    char *folder = !strncmp(word, "P/", 2)   ? SDL_GetPrefPath("org", "game")
                   : !strncmp(word, "B/", 2) ? SDL_GetBasePath()
                                             : NULL;
    for (const char *at = folder; at && *at; at++) *out++ = *at; // A step for each character.
    snprintf(out, 256, "%s", word + (folder ? 2 : 0));
    SDL_free(folder);
}

int main(int argc, char **argv) {
    SDL_Init(SDL_INIT_VIDEO);
    renderer = SDL_CreateRenderer(SDL_CreateWindow("", 0, 0, 8, 8, 0), -1, 0);
    SDL_RenderPresent(renderer);
    for (int i = 1; i + 1 < argc; i += 2) {
        char path[4096];
        resolve(argv[i + 1], path);
        printf("%d\n", act(argv[i], path));
        SDL_RenderPresent(renderer);
    }
    SDL_Quit();
    return 0;
}
