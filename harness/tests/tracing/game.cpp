// A game with no probe, and with each shape of call that an optimiser could hide or a detour upset.
#include <cassert>
#include <cstdlib>
#include <cstring>
#include <string>

namespace game {

struct Component {
    virtual ~Component();
    virtual void Update();
    void Dispose();
    int age = 0;
};

struct Drawable {
    virtual ~Drawable() = default;
    virtual void Draw() = 0;
};

struct Player : Component, Drawable {
    void Update() override;
    void Draw() override;
    std::string Name();
    double Move(double a, double b, double c, double d, double e, double f, double g, double h);
};

struct Bullet : Component {
    void Update() override;
};

struct Spark : Component {
    void Update() override;
};

struct Trap : Component {
    void Update() override;
};

template <class T> struct Timer {
    void Update();
    T ticks = 0;
};

struct Game {
    void Tick();
    Component *all[16] = {};
    Timer<unsigned long> timer;
    int count = 0, frame = 0;
    bool has_extra = false;
};

// NOLINTNEXTLINE(modernize-use-equals-default)
Component::~Component() {
    Dispose();
}

void Component::Update() {}

void Component::Dispose() {
    static volatile int disposed;
    disposed = disposed + age;
}

void Player::Update() {
    Component::Update();
    age++;
}

void Player::Draw() {
    age++;
}

std::string Player::Name() {
    return age++ ? "old" : "young";
}

double Player::Move(double a, double b, double c, double d, double e, double f, double g,
                    double h) {
    age++;
    return a + b + c + d + e + f + g + h;
}

// These two are the same code.
void Bullet::Update() {
    age += 2;
}

void Spark::Update() {
    age += 2;
}

void Trap::Update() {
    throw int{age};
}

template <class T> void Timer<T>::Update() {
    ticks++;
}

void Game::Tick() {
    all[count++] = new Bullet;
    if (++frame == 1 && has_extra) all[count++] = new Bullet;
    timer.Update();
    for (int i = 0; i < count; i++) all[i]->Update();
}

} // namespace game

using namespace game;

static void use_locals() {
    Spark spark;
    spark.Update();
    try {
        Trap().Update();
    } catch (int) {
        spark.Update();
    }
}

int main(int argc, char **argv) {
    Game game;
    game.has_extra = argc > 1 && strcmp(argv[1], "extra") == 0;
    auto *player = new Player;
    game.all[game.count++] = player;
    Drawable *volatile drawable = player;
    drawable->Draw();
    assert(player->Name() == "old");
    assert(player->Move(1, 2, 3, 4, 5, 6, 7, 8) == 36);
    use_locals();
    for (int frame = 0; frame < 3; frame++) game.Tick();
    for (int i = 0; i < game.count; i++) delete game.all[i];
    if (argc > 1 && strcmp(argv[1], "late") == 0) drawable->Draw();
}
