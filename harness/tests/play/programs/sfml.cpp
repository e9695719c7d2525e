// A game on SFML, which makes a hidden context before its window's, and asks for the keys' state.
#include <SFML/OpenGL.hpp>
#include <SFML/Window.hpp>
#include <cstdio>

int main() {
    std::printf("devices %u wide\n", sf::VideoMode::getDesktopMode().width);
    sf::Window window(sf::VideoMode(200, 200), "game");
    window.setPosition({0, 0});
    window.setFramerateLimit(50);
    sf::Clock clock;
    for (unsigned frame = 1; window.isOpen(); frame++) {
        bool is_held = sf::Keyboard::isKeyPressed(sf::Keyboard::Left);
        glClearColor(is_held, 0, 0, 1);
        glClear(GL_COLOR_BUFFER_BIT);
        window.display();
        std::printf("frame %u at %d, mouse %d, held %d\n", frame,
                    clock.getElapsedTime().asMilliseconds(), sf::Mouse::getPosition(window).x,
                    is_held);
        for (sf::Event event{}; window.pollEvent(event);)
            if (event.type == sf::Event::TextEntered && event.text.unicode == 'q') window.close();
    }
}
