// traveller.c: a game that learns a folder in each way there is, and uses it. Its steps depend on
// every letter of each path, and it prints them all.
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <SDL2/SDL.h>
#include <dirent.h>
#include <fcntl.h>
#include <glob.h>
#include <libgen.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static SDL_Renderer *renderer;

static void use(const char *folder, const char *file) {
    static volatile unsigned sum;
    char path[4096], text[16] = "";
    snprintf(path, sizeof path, "%s/%s", folder, file);
    for (const char *at = path; *at; at++)
        for (int i = 0; i < *at % 7; i++) sum++;
    struct stat by_path = {0}, by_descriptor = {0};
    int descriptor = open(path, O_RDONLY);
    ssize_t size = read(descriptor, text, sizeof text - 1);
    stat(path, &by_path);
    fstat(descriptor, &by_descriptor);
    close(descriptor);
    printf("%s: %zd %s at %ld %ld\n", path, size, text, by_path.st_mtime, by_descriptor.st_mtime);
    SDL_RenderPresent(renderer);
}

static void use_and_free(char *folder, const char *file) {
    use(folder, file);
    free(folder);
}

static void save_through_a_temporary(const char *home) {
    char temporary[4096], path[4096];
    snprintf(temporary, sizeof temporary, "%s/saveXXXXXX", home);
    snprintf(path, sizeof path, "%s/save", home);
    int descriptor = mkstemp(temporary);
    printf("%s %zd\n", temporary, write(descriptor, "saved", 5));
    close(descriptor);
    printf("%d\n", rename(temporary, path));
    use(home, "save");
}

static void list_and_free(char *folder) {
    struct dirent **entries;
    int count = scandir(folder, &entries, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        puts(entries[i]->d_name);
        free(entries[i]);
    }
    if (count >= 0) free(entries);
    free(folder);
}

int main(int argc, char **argv) {
    SDL_Init(SDL_INIT_VIDEO);
    renderer = SDL_CreateRenderer(SDL_CreateWindow("", 0, 0, 8, 8, 0), -1, 0);
    char link[64], path[4096] = "";
    snprintf(link, sizeof link, "/proc/%d/exe", getpid());
    if (argc != 1 || readlink(link, path, sizeof path - 1) < 0) return 1;
    use(dirname(path), "beside");
    use(dirname(path), "share/level");
    use_and_free(SDL_GetBasePath(), "beside");
    use_and_free(SDL_GetPrefPath("org", "game"), "slot");
    list_and_free(SDL_GetPrefPath("org", "game"));
    use(dirname(argv[0]), "beside");
    use_and_free(getcwd(NULL, 0), "here");
    use_and_free(realpath("linked", NULL), "far");
    use(getenv("HOME"), ".gamerc");
    use(getenv("XDG_CONFIG_HOME"), "keys");
    printf("%s %s\n", getenv("USER"), getpwuid(getuid())->pw_dir);
    save_through_a_temporary(getenv("HOME"));

    glob_t found;
    snprintf(path + strlen(path), 16, "/share/*");
    if (glob(path, 0, NULL, &found) == 0) use(dirname(found.gl_pathv[0]), "level");
    globfree(&found);
    if (chdir(dirname(path)) != 0) return 1;
    use_and_free(getcwd(NULL, 0), "level");
    SDL_Quit();
    return 0;
}
