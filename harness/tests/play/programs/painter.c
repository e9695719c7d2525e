// Draws with GL in a different way in each frame. The argument names one change to make. Its
// padding and its unused data differ from run to run, as unset memory may.
#define GL_GLEXT_PROTOTYPES
#include <GL/gl.h>
#include <SDL2/SDL.h>
#include <assert.h>
#include <dlfcn.h>
#include <stdbool.h>

static const char *change = "";
static unsigned char noise;

static bool is(const char *name) {
    return strcmp(change, name) == 0;
}

typedef struct vertex {
    float x, y;
    unsigned char colour[3], padding;
} vertex;

static void set_triangle(vertex *out, bool is_changed) {
    for (int i = 0; i < 3; i++)
        out[i] = (vertex){i == 1 ? 3 : -1, i == 2 ? 3 : -1, {40, is_changed ? 99 : 80, 120}, noise};
}

static void point_at(const char *start) {
    glEnableClientState(GL_VERTEX_ARRAY);
    glEnableClientState(GL_COLOR_ARRAY);
    glVertexPointer(2, GL_FLOAT, sizeof(vertex), start);
    glColorPointer(3, GL_UNSIGNED_BYTE, sizeof(vertex), start + offsetof(vertex, colour));
}

static void from_memory(void) {
    vertex vertices[4];
    memset(vertices, noise, sizeof vertices);
    set_triangle(vertices + 1, is("array"));
    glPushClientAttrib(GL_CLIENT_ALL_ATTRIB_BITS);
    point_at((const char *)vertices);
    glEnableClientState(GL_TEXTURE_COORD_ARRAY); // But texturing is off.
    glTexCoordPointer(2, GL_FLOAT, 0, vertices);
    glDrawElements(GL_TRIANGLES, 3, GL_UNSIGNED_BYTE, (const GLubyte[]){1, 2, 3});
    glPopClientAttrib();
}

static void from_buffer(int way) {
    vertex vertices[4];
    memset(vertices, noise, sizeof vertices);
    set_triangle(vertices, is((const char *[]){"buffer", "mapped", "persistent"}[way]));
    GLuint buffer;
    glGenBuffers(1, &buffer);
    glBindBuffer(GL_ARRAY_BUFFER, buffer);
    GLbitfield open = GL_MAP_WRITE_BIT | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT;
    if (way == 2) {
        glBufferStorage(GL_ARRAY_BUFFER, sizeof vertices, NULL, open);
        memcpy(glMapBufferRange(GL_ARRAY_BUFFER, 0, sizeof vertices, open), vertices,
               sizeof vertices);
    } else {
        glBufferData(GL_ARRAY_BUFFER, sizeof vertices, way ? NULL : vertices, GL_STREAM_DRAW);
    }
    if (way == 1) {
        void *mapped = glMapBufferARB(GL_ARRAY_BUFFER, GL_WRITE_ONLY);
        printf("frame mapped at %p\n", memcpy(mapped, vertices, sizeof vertices));
        assert(glUnmapBuffer(GL_ARRAY_BUFFER));
    }
    point_at(NULL);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    glDeleteBuffers(1, &buffer);
    glDisableClientState(GL_VERTEX_ARRAY);
    glDisableClientState(GL_COLOR_ARRAY);
}

static void from_texture(void) {
    unsigned char pixels[3][12];
    memset(pixels, noise, sizeof pixels);
    for (int row = 1; row < 3; row++)
        for (int at = 3; at < 9; at++) pixels[row][at] = 40 * (at % 3 + 1);
    pixels[2][8] += is("texture");
    GLuint textures[3];
    int count = is("harmless") ? 3 : 1, bound = 0;
    glGenTextures(count, textures);
    glBindTexture(GL_TEXTURE_2D, textures[count - 1]);
    glGetIntegerv(GL_TEXTURE_BINDING_2D, &bound);
    assert(bound == (int)textures[count - 1]);
    glPixelStorei(GL_UNPACK_ROW_LENGTH, 3);
    glPixelStorei(GL_UNPACK_SKIP_ROWS, 1);
    glPixelStorei(GL_UNPACK_SKIP_PIXELS, 1);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGB, 2, 2, 0, GL_RGB, GL_UNSIGNED_BYTE, pixels);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glEnable(GL_TEXTURE_2D);
    glColor3f(1, 1, 1);
    glRectf(-1, -1, 1, is("immediate") ? 0.9F : 1);
    glDisable(GL_TEXTURE_2D);
}

static void add_shader(GLuint program, GLenum kind, const char *source) {
    GLuint shader = glCreateShader(kind);
    glShaderSource(shader, 2, (const char *[]){"#version 140\n", source}, NULL);
    glCompileShader(shader);
    glAttachShader(program, shader);
    glDeleteShader(shader);
}

static void by_shader(bool uses_block) {
    GLuint program = glCreateProgram(), buffer;
    add_shader(program, GL_VERTEX_SHADER,
               "in vec2 at; void main() { gl_Position = vec4(at, 0, 1); }");
    add_shader(program, GL_FRAGMENT_SHADER,
               uses_block
                   ? "layout(std140) uniform look { float red; vec2 rest; }; out vec4 colour;"
                     "void main() { colour = vec4(red, rest, 255) / 255; }"
               : is("shader") ? "uniform vec3 tint; uniform float extra; out vec4 colour;"
                                "void main() { colour = vec4(tint + extra, 255) / 255; }"
                              : "uniform vec3 tint; out vec4 colour;"
                                "void main() { colour = vec4(tint, 255) / 255; }");
    glLinkProgram(program);
    int is_linked = 0;
    glGetProgramiv(program, GL_LINK_STATUS, &is_linked);
    assert(is_linked && glGetUniformLocation(program, "absent") == -1);
    glUseProgram(program);
    if (uses_block) {
        const float look[] = {40, noise, is("block") ? 99 : 80, 120};
        glGenBuffers(1, &buffer);
        glBindBufferBase(GL_UNIFORM_BUFFER, 3, buffer);
        glBufferData(GL_UNIFORM_BUFFER, sizeof look, look, GL_STATIC_DRAW);
        glUniformBlockBinding(program, glGetUniformBlockIndex(program, "look"), 3);
    } else {
        glUniform3fv(glGetUniformLocation(program, "tint"), 1,
                     (float[]){40, is("uniform") ? 99 : 80, 120});
        if (is("shader")) glUniform1f(glGetUniformLocation(program, "extra"), 1);
    }
    vertex vertices[3];
    set_triangle(vertices, false);
    GLuint at = (GLuint)glGetAttribLocation(program, "at");
    glEnableVertexAttribArray(at);
    glVertexAttribPointer(at, 2, GL_FLOAT, GL_FALSE, sizeof *vertices, vertices);
    glEnableVertexAttribArray(7); // The shader has no use for it.
    glVertexAttribPointer(7, 1, GL_FLOAT, GL_FALSE, 0, (const void *)12);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    glDisableVertexAttribArray(7);
    glDisableVertexAttribArray(at);
    glUseProgram(0);
}

// As loaders do, it tries again in another way after each failure.
static void look_twice(void) {
    assert(!dlopen("libGLESv2.so.2", RTLD_NOW | RTLD_NOLOAD));
    void *library = dlopen("libGLESv2.so.2", RTLD_NOW);
    assert(library && dlopen("libGLESv2.so.2", RTLD_NOW | RTLD_NOLOAD));
    printf("devices for ES %s glBegin\n", dlsym(library, "glBegin") ? "have" : "lack");
    assert(SDL_GL_GetProcAddress("glBegin"));
}

static void draw(int frame) {
    glClear(GL_COLOR_BUFFER_BIT);
    if (frame == 1) from_memory();
    if (frame >= 2 && frame <= 4) from_buffer(frame - 2);
    if (frame == 5) from_texture();
    if (frame == 5 && is("crash")) glLoadMatrixf((const float *)16); // bad call
    if (frame >= 6) by_shader(frame == 7);
    GLsync fence = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    while (glClientWaitSync(fence, GL_SYNC_FLUSH_COMMANDS_BIT, 1000000) == GL_TIMEOUT_EXPIRED)
        continue;
    glDeleteSync(fence);
    assert(glGetError() == GL_NO_ERROR);
}

int main(int count, char **words) {
    if (count > 1) change = words[1];
    noise = is("harmless") ? 0x5a : 0;
    SDL_Init(SDL_INIT_VIDEO);
    SDL_Window *window = SDL_CreateWindow("painter", 0, 0, 32, 24, SDL_WINDOW_OPENGL);
    SDL_GLContext context = SDL_GL_CreateContext(window);
    assert(context && context == SDL_GL_GetCurrentContext());
    int viewport[4], largest;
    glGetIntegerv(GL_VIEWPORT, viewport);
    glGetIntegerv(GL_MAX_TEXTURE_SIZE, &largest);
    assert(viewport[2] == 32 && viewport[3] == 24 && largest >= 1024);
    look_twice();
    printf("devices %s\n", glGetString(GL_RENDERER));
    for (int frame = 1; frame <= 7; frame++) {
        draw(frame);
#ifdef READS_BACK
        unsigned char pixel[3] = {0};
        glReadPixels(0, 0, 1, 1, GL_RGB, GL_UNSIGNED_BYTE, pixel);
        printf("frame %d is %d %d %d\n", frame, pixel[0], pixel[1], pixel[2]);
        assert(pixel[0] == 40 && pixel[1] == 80 && pixel[2] == 120);
#endif
        SDL_GL_SwapWindow(window);
    }
    SDL_GL_DeleteContext(context);
    SDL_Quit();
}
