// Lifetimes in C++. A case's text is its verdict, and then words of its finding.
#include <coroutine>
#include <new>

#include "../programs/cases.h"

#define APART [[gnu::noinline]]

static volatile int sink;
static const void *volatile kept;

APART static void show(const int &value) {
    kept = &value;
    sink = value; // here
}

struct List {
    int items[4] = {1, 2, 3, 4};
    const int &front() const {
        return items[0];
    }
};

APART static List make_list() {
    return {};
}

CASE(a_part_of_a_temporary, "use-after-free: a temporary") {
    const int &first = make_list().front();
    show(first);
}

CASE(a_temporary_that_a_reference_keeps, "ok") {
    const List &list = make_list();
    show(list.front());
    for (int item : make_list().items) show(item);
}

APART static auto make_callback(int damage) {
    return [&] { show(damage); };
}

CASE(a_parameter_captured_by_reference, "use-after-free: after its function had returned") {
    make_callback(sink)();
}

struct Script {
    struct promise_type {
        Script get_return_object() {
            return {};
        }
        std::suspend_never initial_suspend() {
            return {};
        }
        std::suspend_never final_suspend() noexcept {
            return {};
        }
        void return_void() {}
        void unhandled_exception() {}
    };
};

static std::coroutine_handle<> waiting;

struct NextFrame : std::suspend_always {
    void await_suspend(std::coroutine_handle<> script) {
        waiting = script;
    }
};

APART static void start_with_a_capture(int damage) {
    [damage]() -> Script {
        co_await NextFrame{};
        show(damage);
    }();
}

CASE(a_coroutine_outlives_its_lambda, "use-after-free: after its function had returned") {
    start_with_a_capture(25);
    waiting.resume();
}

APART static Script count_to(int limit) {
    List list;
    for (int i = 0; i < limit; i++) {
        int before = i;
        co_await NextFrame{};
        show(before);
        show(list.front());
    }
}

CASE(a_coroutine_keeps_its_own_locals, "ok") {
    count_to(3);
    for (int i = 0; i < 3; i++) waiting.resume();
}

struct Guard {
    int value = 0;
    ~Guard() {
        show(value);
    }
};

APART static void throw_from(int depth, bool is_the_librarys) {
    int local = depth;
    show(local);
    if (depth == 2) {
        Guard guard;
        throw_from(depth - 1, is_the_librarys);
    }
    if (depth) throw_from(depth - 1, is_the_librarys);
    if (is_the_librarys) kept = new char[(size_t)1 << (50 + depth)];
    throw 1;
}

CASE(exceptions_leave_the_catchers_locals_alive, "ok") {
    Guard outer;
    for (int round = 0; round < 6; round++) {
        int inner = round;
        try {
            throw_from(round, round % 2);
        } catch (...) {
            show(inner);
            show(make_list().front());
        }
    }
}

APART static void throw_a_pointer() {
    int code = 7;
    throw &code;
}

CASE(a_local_that_was_thrown, "use-after-free: the local 'code'") {
    try {
        throw_a_pointer();
    } catch (int *code) {
        show(make_list().front());
        show(*code);
    }
}

CASE(a_goto_in_a_template_finds_its_local_alive, "ok") {
    auto resume = [](auto passes) {
        while (passes--) {
            if (!passes) goto again;
            int value;
        again:
            value = 1;
            show(value);
        }
    };
    resume(2);
}

CASE(past_an_array_from_new, "out-of-bounds: at offset 20") {
    Guard *guards = new Guard[3];
    kept = guards;
    show(((const Guard *)kept)[3].value);
}
