// values.cpp: globals of many types, and many ways to change them.
#include <array>
#include <atomic>
#include <cstdio>
#include <cstring>
#include <memory>
#include <retake/probe.h>
#include <string>
#include <thread>
#include <utility>
#include <vector>

enum class Mood { Calm, Angry = -3 };

struct Body {
    float speed = 0;
};

struct Enemy : Body {
    int health = 10;
    Mood mood = Mood::Calm;
    bool is_awake = false;
    int tilt : 5;
    unsigned level : 7;
    char name[48] = "";
    Enemy() : tilt(0), level(0) {}
};

struct World {
    std::vector<Enemy> enemies;
    Enemy *target = nullptr;
    short grid[3][4] = {};
    std::array<double, 2> wind = {};
};

std::unique_ptr<World> world;
std::atomic<int> jobs;
std::string title;
int *loot, level;
int gold, idle, huge[8192];
thread_local int own;

namespace left {
int count;
}
namespace right {
int count;
}

struct Bank {
    static long total;
};
long Bank::total = 5;

__attribute__((noinline)) static int next_id() {
    static int last;
    return ++last; // id
}

int main() {
    world = std::make_unique<World>(); // make
    world->enemies.reserve(3);
    world->enemies.resize(2); // fill
    Enemy &first = world->enemies[0], &second = world->enemies[1];
    for (int frame = 1; frame <= 300; frame++) {
        rtk_probe_frame_begin();
        gold += 2;                     // earn
        if (frame == 150) gold -= 999; // steal
        if (frame == 2) {
            std::thread([] { jobs += 3; }).join(); // work
            world->target = &first;                // aim
        }
        if (frame == 3) first.health = 7;        // hurt
        if (frame == 4) world->target = &second; // switch
        if (frame == 5) first.health = 1;
        if (frame == 6) {
            second.speed = 0.1f;
            second.mood = Mood::Angry;
            second.is_awake = true;
            second.tilt = -4;
            second.level = 100;
            snprintf(second.name, sizeof second.name, "orc \"%d\"", next_id()); // name
        }
        if (frame == 7) world->target = nullptr;                                    // lose
        if (frame == 8 && sscanf("12", "%hd", &world->grid[2][1]) != 1) return 1;   // scan
        if (frame == 9) std::swap(world->wind[1], *std::make_unique<double>(-1.5)); // swap
        if (frame == 10) Bank::total = right::count = ++own;                        // bank
        if (frame == 11) title = "inn";                                             // short
        if (frame == 12) title += " of the seven winds";                            // long
        if (frame == 13) title[0] = 'I';                                            // letter
        if (frame == 14) world->enemies.push_back(Enemy());                         // grow
        if (frame == 15) loot = new int[2];                                         // new
        if (frame == 16) loot[1] = 5;                                               // loot
        if (frame == 17) delete[] loot;                                             // delete
        for (int i = 0; frame == 18 && i < 2; i++)
            (void)sscanf(i ? "0" : "4", "%d", &level); // twice
        rtk_probe_frame_end();
    }
    return huge[left::count] + idle;
}
