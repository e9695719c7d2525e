// Files that threads share through iostreams and std::filesystem.
#include <filesystem>
#include <fstream>
#include <string>
#include <thread>

#include "../programs/cases.h"

namespace fs = std::filesystem;

static std::string first_word(const fs::path &path) {
    std::string word;
    std::ifstream(path) >> word;
    return word;
}

static void await(const fs::path &path) {
    while (!fs::exists(path)) std::this_thread::sleep_for(std::chrono::milliseconds(16));
}

CASE(a_shader_is_loaded_half_written, "assertion") {
    std::thread compiler([] { std::ofstream("water.bin") << "bytecode"; });
    await("water.bin");
    std::string bytecode = first_word("water.bin");
    compiler.join();
    assert(bytecode == "bytecode"); // here
}

CASE(a_folder_of_shaders_is_published_by_rename, "ok") {
    int version = 0;
    std::thread compiler([&] {
        fs::create_directories("draft/shaders");
        std::ofstream("draft/shaders/water.bin") << "bytecode";
        version = 2;
        fs::rename("draft", "out");
    });
    await("out/shaders/water.bin");
    assert(version == 2 && first_word("out/shaders/water.bin") == "bytecode");
    compiler.join();
    fs::remove_all("out");
}

CASE(a_copy_is_read_half_made, "assertion") {
    std::ofstream("original") << "texture";
    std::thread copier([] { fs::copy_file("original", "copy"); });
    std::error_code error;
    auto size = fs::file_size("copy", error);
    copier.join();
    assert(error || size == 7); // here
}

CASE(an_entry_is_removed_while_its_folder_is_listed, "assertion") {
    fs::create_directory("cache");
    std::ofstream("cache/entry") << "x";
    std::thread cleaner([] { fs::remove("cache/entry"); });
    for (const auto &entry : fs::directory_iterator("cache"))
        assert(first_word(entry.path()) == "x"); // here
    cleaner.join();
}

CASE(two_saves_lose_an_update, "assertion") {
    std::ofstream("score") << "a";
    auto add = [](const char *draft) {
        std::string score = first_word("score");
        std::ofstream(draft) << score << "a";
        fs::rename(draft, "score");
    };
    std::thread other(add, "one");
    add("other");
    other.join();
    assert(first_word("score") == "aaa"); // here
}
