// The C++ library keeps much unset memory, and writes where no hook sees it. The marks are as in
// reads.c.
#include <algorithm>
#include <fstream>
#include <functional>
#include <iostream>
#include <map>
#include <memory>
#include <optional>
#include <sstream>
#include <variant>
#include <vector>

#include "../programs/cases.h"

struct Tower {
    char level = 1;
    int range;
    double angle = 0;
    [[gnu::noinline]] Tower() {}
};

static volatile int sink;

template <class T> static T &hide(T &it) {
    T *pointer = &it;
    __asm__ volatile("" : "+r"(pointer) : : "memory");
    return *pointer;
}

CASE(a_member_goes_to_cout, "uninitialized-read") {
    std::unique_ptr<Tower> tower(new Tower); // made
    std::cout << tower->range << '\n';       // here
}

CASE(a_member_goes_to_a_text_file, "uninitialized-read") {
    std::unique_ptr<Tower> tower(new Tower); // made
    std::ofstream("save") << tower->range;   // here
}

CASE(a_member_goes_to_a_binary_file, "uninitialized-read") {
    std::unique_ptr<Tower> tower(new Tower); // made
    std::ofstream file("save", std::ios::binary);
    file.write(&tower->level, sizeof tower->level);
    file.write(reinterpret_cast<char *>(&tower->range), sizeof tower->range); // here
}

CASE(a_local_is_copied_into_a_vector, "uninitialized-read") { // made
    std::vector<Tower> towers;
    Tower tower; // made
    for (int i = 0; i < 3; i++) towers.push_back(hide(tower));
    if (hide(towers)[1].range > 4) std::cout << "far\n"; // here
}

CASE(optionals_variants_and_small_strings, "ok") {
    struct Slot {
        std::optional<int> count;
        std::variant<char, double, std::string> held;
        std::string name;
        std::function<int()> use;
        Tower tower;
    };
    std::vector<Slot> slots;
    std::vector<bool> seen;
    for (int i = 0; i < 9; i++) {
        Slot slot;
        if (i % 2) slot.count = 9 - i;
        if (i % 3) slot.held = std::to_string(i);
        slot.name = std::string(i * 3, 'x');
        slot.use = [i] { return i; };
        slots.push_back(hide(slot));
        seen.push_back(i % 2);
    }
    std::sort(slots.begin(), slots.end(), [](auto &a, auto &b) { return a.count < b.count; });
    for (Slot &slot : hide(slots))
        std::cout << (slot.count == 4) << slot.count.value_or(0) << (slot.held == slots[0].held)
                  << slot.name << slot.use() << (seen == hide(seen));
}

CASE(streams_write_unseen, "ok") {
    std::map<std::string, int> scores;
    std::istringstream in("orc 3 elf 5");
    std::string name;
    for (int score; in >> name >> score;) scores[name] = score;
    for (auto &[who, score] : scores) std::cout << who << score;
}

CASE(padding_goes_to_a_binary_file, "ok") {
    struct Record {
        int id;
        double score;
        char grade;
    };
    std::vector<Record> records;
    for (int i = 0; i < 4; i++) {
        Record record;
        record.id = i, record.score = i, record.grade = 'a';
        Record changed = hide(record);
        changed.id++, changed.score *= 2;
        records.push_back(changed);
    }
    std::sort(records.begin(), records.end(), [](auto &a, auto &b) { return a.id > b.id; });
    std::ofstream file("save", std::ios::binary);
    file.write(reinterpret_cast<char *>(records.data()), records.size() * sizeof(Record));
    std::ostringstream packet;
    for (int i = 0; i < 200; i++) packet.write(reinterpret_cast<char *>(&records[0]), 21 + i % 4);
    file << packet.str();
}
