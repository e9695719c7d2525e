// The same as causes.c, through the standard library.
#include <algorithm>
#include <chrono>
#include <iostream>
#include <map>
#include <memory>
#include <mutex>
#include <thread>
#include <unordered_set>
#include <vector>

#include "../programs/cases.h"

struct Ship {
    int serial, cargo;
};

static std::vector<std::unique_ptr<Ship>> make_ships() {
    std::vector<std::unique_ptr<Ship>> ships;
    for (int serial = 0; serial < 8; serial++) ships.emplace_back(new Ship{serial, 0});
    return ships;
}

CASE(a_map_keyed_by_pointer_is_walked, "address") {
    auto ships = make_ships();
    std::map<Ship *, int> docked;
    for (auto &ship : ships) docked[ship.get()] = 1; // here
    int load = 0;
    for (auto &entry : docked) entry.first->cargo = ++load; // here
    for (auto &ship : ships) std::cout << ship->cargo << std::endl;
}

CASE(a_hash_of_pointers_is_walked, "address") {
    std::ios::sync_with_stdio(false);
    auto ships = make_ships();
    std::unordered_set<Ship *> docked;
    for (int i = 0; i < 13; i++) docked.insert(new Ship{i, 0});  // here
    for (Ship *ship : docked) std::cout << ship->serial << '\n'; // here
}

CASE(a_map_keyed_by_pointer_is_only_searched, "ok") {
    auto ships = make_ships();
    std::map<Ship *, int> berth;
    for (auto &ship : ships) berth[ship.get()] = ship->serial * 2;
    for (auto &ship : ships) std::cout << berth[ship.get()] << '\n';
}

static std::vector<int> arrivals() {
    std::mutex lock;
    std::vector<int> arrived;
    std::vector<std::thread> jobs;
    jobs.reserve(3);
    for (int serial = 0; serial < 3; serial++)
        jobs.emplace_back([&, serial] {
            std::lock_guard hold(lock);
            arrived.push_back(serial); // here
        });
    for (auto &job : jobs) job.join();
    return arrived;
}

CASE(a_vector_is_filled_in_order_of_completion, "schedule") {
    for (int serial : arrivals()) std::cout << serial << '\n';
}

CASE(such_a_vector_is_sorted, "ok") {
    auto arrived = arrivals();
    std::sort(arrived.begin(), arrived.end());
    for (int serial : arrived) std::cout << serial << '\n';
}

CASE(a_search_has_a_budget_of_time, "clock") {
    using clock = std::chrono::steady_clock;
    auto end = clock::now() + std::chrono::milliseconds(2); // here
    int depth = 0;
    while (depth < 50 && clock::now() < end) depth++; // here
    std::cout << depth << '\n';
}
