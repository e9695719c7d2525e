// Each case's text must be in the message of its first finding. A race doesn't end a run, so all
// the cases share one, but for those whose names start with "alone".
#include <array>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <thread>
#include <vector>

#include "both.h"

namespace game {
struct Texture {
    long id = 1;
    int width = 64, height = 64;
};
struct Entity {
    virtual ~Entity() = default;
    int health = 9;
};
struct Tagged {
    long tag = 0;
};
struct Player : Entity, Tagged {
    int score = 0;
};
struct Shared : virtual Tagged {
    int uses = 0;
};
template <class T> struct Box {
    long stamp = 0;
    T value{};
};
class World {
  public:
    std::vector<int> scores = std::vector<int>(10);
    std::array<Texture, 4> pages;
    std::optional<Texture> icon = Texture{};
    APART void tick() {
        frames_++;
    }

  private:
    int frames_ = 0;
};
} // namespace game
using namespace game;

TOUCH(shrink, Texture, it->width /= 2)
TOUCH(hurt, Entity, it->health--)
TOUCH(retag, Tagged, it->tag++)
TOUCH(count, int, (*it)++)
TOUCH(add_score, World, it->scores.pop_back())
TOUCH(tick, World, it->tick())

CASE(unique, "'game::Texture::width' in a heap block of 16 bytes and") {
    both(count, &std::make_unique<Texture>()->width);
}

CASE(unique_array, "'game::Texture::width' in a heap block of 48 bytes (game::Texture[])") {
    both(count, &std::make_unique<Texture[]>(3)[2].width);
}

CASE(shared, "'game::Texture::height' in a heap block") {
    both(count, &std::make_shared<Texture>()->height);
}

CASE(plain_new, "'game::Texture::height' in a heap block of 16 bytes and") {
    both(count, &(new game::Texture)->height);
}

CASE(new_of_a_template, "'game::Box<int>::value' in") {
    auto *volatile box = new Box<int>;
    both(count, &box->value);
    delete box;
}

CASE(array_with_a_cookie, "'game::Entity::health' in a heap block of 104 bytes (game::Player[])") {
    both(count, &(new Player[3])[1].health);
}

template <class T> APART static Entity *spawn() {
    return new T;
}

CASE(base_class, "'game::Entity::health' in a heap block of 32 bytes (game::Player)") {
    both(hurt, spawn<Player>());
}

CASE(second_base, "'game::Tagged::tag' in a heap block of 32 bytes (game::Player)") {
    both(retag, static_cast<Tagged *>(static_cast<Player *>(spawn<Player>())));
}

CASE(virtual_base, "'game::Tagged::tag' in a heap block") {
    both(retag, static_cast<Tagged *>(new Shared));
}

CASE(vectors_element, "'game::Texture::height' in a heap block of 80 bytes (game::Texture[])") {
    std::vector<Texture> textures(5);
    both(count, &textures[3].height);
}

CASE(vectors_storage, "a heap block of 40 bytes (int[], reached from 'game::World::scores')") {
    auto world = std::make_unique<World>();
    both(count, &world->scores[4]);
}

CASE(alone_vector_that_has_grown,
     "'game::Texture::width' in a heap block of 32 bytes (game::Texture[])") {
    std::vector<Texture> textures(2);
    int *width = &textures[1].width;
    textures.resize(50);
    count(width);
}

CASE(lists_node, "'game::Texture::width' in a heap block") {
    std::list<Texture> textures(2);
    both(count, &textures.back().width);
}

CASE(maps_node, "'game::Texture::width' in a heap block") {
    std::map<int, Texture> textures;
    both(shrink, &textures[7]);
}

CASE(container_in_a_local,
     "'game::World::scores' in the local 'world' of case_container_in_a_local") {
    World world;
    both(add_score, &world);
}

CASE(private_member, "'game::World::frames_' in the local 'world'") {
    World world;
    both(tick, &world);
}

static World earth;

CASE(standard_array, "'game::World::pages[2].width' in the global 'earth'") {
    both(count, &earth.pages[2].width);
}

CASE(optional, "'game::World::icon.height' in the global 'earth'") {
    both(count, &earth.icon->height);
}

CASE(placed_in_a_pool, "'game::Entity::health' in a heap block of 4096 bytes") {
    std::vector<char> pool(4096);
    both(count, &(new (&pool[640]) Player)->health);
}

CASE(alone_deleted, "'game::Entity::health' in a heap block of 32 bytes") {
    Entity *entity = spawn<Player>();
    delete entity;
    hurt(entity);
}

static void stream_mips(Texture *texture) {
    texture->width /= 2;
}

CASE(thread_of_a_function, " (stream_mips) ") {
    Texture texture;
    std::thread streamer(stream_mips, &texture); // streamer
    shrink(&texture);
    streamer.join();
}

CASE(thread_of_a_lambda, " (a lambda in case_thread_of_a_lambda) ") {
    int hits = 0;
    std::thread other([&] { hits++; });
    sink = hits;
    other.join();
}
