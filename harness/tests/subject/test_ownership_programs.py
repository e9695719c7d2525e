"""Cycles and growth through the standard library's containers and smart pointers."""

import textwrap

import pytest

# A case's `// tag` marks the lines that its finding must name.
SOURCE = textwrap.dedent("""\
    #include <retake/probe.h>
    #include <cstdlib>
    #include <deque>
    #include <functional>
    #include <list>
    #include <map>
    #include <memory>
    #include <string>
    #include <thread>
    #include <unordered_map>
    #include <vector>
    using namespace std;

    struct Texture { char pixels[40]; };
    struct Entity { string name = string(50, 'x'); vector<int> path{1, 2}; list<int> tags{3}; };
    struct Lists { list<int> scores{1, 2, 3}; };
    struct Self : enable_shared_from_this<Self> { shared_ptr<Self> other; list<int> tags{1, 2}; };
    struct Node {
        long padding[2];
        weak_ptr<Node> watched;
        shared_ptr<Node> up;
        map<int, shared_ptr<Node>> tree;
        unordered_map<int, shared_ptr<Node>> table;
        list<shared_ptr<Node>> row;
        function<void()> call;
    };
    vector<int> scores;
    deque<int> line; // deque
    string text;
    map<int, int> tree;
    vector<weak_ptr<Texture>> watched;
    map<int, unique_ptr<Entity>> entities;
    struct { int *first, *at, *last; } cursor;
    int total;
    shared_ptr<Node> scenes[2];
    weak_ptr<Node> latest;
    union Lasting { shared_ptr<Node> scene; Lasting() : scene() {} ~Lasting() {} } lasting;

    void steady(int rounds, const function<void(int)> &body) {
        rtk_probe_steady_begin();
        for (int i = 0; i < rounds; i++) body(i), rtk_probe_steady_round();
        rtk_probe_steady_end();
    }

    void grow(const string &name) {
        if (name == "back") steady(10, [](int i) { line.push_back(i); }); // back
        if (name == "front") steady(10, [](int i) { line.push_front(i); }); // front
        if (name == "text") steady(10, [](int) { text += "one more line of the log"; }); // text
        if (name == "tree") steady(10, [](int i) { tree[i] = i; }); // tree
        if (name == "range") steady(10, [](int i) {
            int three[] = {i, i, i};
            scores.insert(scores.end(), three, three + 3); // range
        });
        if (name == "turns") steady(12, [](int i) {
            if (i % 2) tree[i] = i; // turns
            else tree.emplace(i, i); // turns
        });
        if (name == "parts") steady(10, [](int i) {
            entities[i] = make_unique<Entity>(); // parts
        });
        if (name == "expired")
            steady(10, [](int) { watched.push_back(make_shared<Texture>()); });
    }

    void level(const string &name) {
        if (name == "queue") steady(20, [](int i) { line.push_back(i), line.pop_front(); });
        if (name == "long-queue") {
            line.resize(5000);
            steady(12, [](int i) {
                for (int k = 0; k < 200; k++) line.push_back(i), line.pop_front();
            });
        }
        if (name == "replaced") {
            vector<shared_ptr<Texture>> pool;
            for (int i = 0; i < 32; i++) pool.push_back(make_shared<Texture>());
            steady(10, [&](int i) { pool[i] = make_shared<Texture>(); });
        }
        if (name == "read") {
            int *zeros = (int *)calloc(64, sizeof(int));
            steady(10, [=](int i) { total += zeros[i]; });
            free(zeros);
        }
        if (name == "cursor") {
            int *samples = new int[64];
            for (int i = 0; i < 64; i++) samples[i] = i;
            cursor = {samples, samples, samples + 64};
            steady(10, [](int) { total += *cursor.at++; });
        }
        if (name == "short") steady(2, [](int) {});
        if (name == "open") rtk_probe_steady_begin();
        if (name == "elsewhere") {
            rtk_probe_steady_begin();
            thread([] { for (int i = 0; i < 9; i++) rtk_probe_steady_round(); }).join();
            rtk_probe_steady_end();
        }
    }

    __attribute__((noinline)) void leak(const string &name) {
        auto child = make_shared<Node>(), parent = make_shared<Node>();
        if (name == "in-tree") parent->tree[1] = child; // in-tree
        if (name == "in-table") parent->table[1] = child; // in-table
        if (name == "in-row") parent->row.push_back(child); // in-row
        if (name.find("in-") == 0) child->up = parent; // in-tree in-table in-row
        if (name == "closure") parent->call = [parent] {}; // closure
        if (name == "from-this" || name == "from-this-new") {
            auto a = name == "from-this" ? make_shared<Self>() : shared_ptr<Self>(new Self);
            auto b = make_shared<Self>();
            a->other = b; // from-this from-this-new
            b->other = a; // from-this from-this-new
        }
        if (name == "watched") {
            child->watched = child; // watcher
            child->up = parent; // watched
            parent->up = child; // watched
        }
        if (name.find("global") == 0) {
            if (name.find("new") != name.npos) parent.reset(new Node);
            child->up = parent; // global global-new global-weak
            parent->up = child; // global global-new global-weak
            if (name == "global-weak") latest = parent;
            else if (name.find("lasts") != name.npos) lasting.scene = parent;
            else scenes[1] = parent;
            if (name == "global-open") child->up = nullptr;
        }
        if (name == "no-cycle") {
            Lists *volatile lost = new Lists; // no-cycle
            lost = nullptr;
        }
    }

    int main(int, char **argv) { grow(argv[1]), level(argv[1]), leak(argv[1]); }
""")
BUILDS = {
    "gcc": ("gcc", ["-std=c++17"]),
    "clang": ("clang", ["-std=c++20", "-fno-rtti"]),
    "gcc-O0": ("gcc", ["-std=c++20", "-O0"]),
}


def tagged(tag):
    lines = enumerate(SOURCE.splitlines(), 1)
    numbers = {number for number, text in lines if tag in text.partition("//")[2].split()}
    assert numbers, f"no line is tagged {tag}"
    return numbers


def lines_of(finding, *roles):
    return {site["line"] for site in finding["sites"] if site["role"] in roles}


@pytest.fixture(params=BUILDS)
def program(request, retake):
    compiler, flags = BUILDS[request.param]
    words = ["-O2", "-g", "-pthread", *flags, "test.cpp"]
    return retake.build_once("c++", *words, compiler=compiler, sources={"test.cpp": SOURCE})


@pytest.mark.parametrize("case", ["back", "front", "text", "range", "tree", "turns", "parts"])
def test_growth_is_one_finding_that_names_the_line(retake, program, case):
    (finding,) = retake.json("explore", "--", program, case)["findings"]
    assert finding["kind"] == "growth"
    # A container that grows in place has a "grew" site, and one of nodes only a "made" site.
    (grew,) = lines_of(finding, "grew") or lines_of(finding, "made")
    assert grew in tagged(case)
    # A deque's holder is its table of blocks, which its constructor made.
    (holds,) = lines_of(finding, "holds")
    assert holds in tagged("deque" if case in ("back", "front") else case)


def test_expired_entries_are_said_to_be_weak(retake, program):
    assert ", by a weak_ptr" in retake("run", "--", program, "expired").stdout


@pytest.mark.parametrize("case", ["queue", "long-queue", "replaced", "read", "cursor"])
def test_what_moves_on_but_keeps_its_size_is_no_growth(retake, program, case):
    assert retake.json("run", "--", program, case)["verdict"] == "ok"


@pytest.mark.parametrize(
    ("case", "reason"), [("short", "had 2"), ("elsewhere", "had 0"), ("open", "never called")]
)
def test_a_stretch_that_can_show_nothing_is_no_pass(retake, program, case, reason):
    report = retake.json("run", "--", program, case)
    assert (report["verdict"], reason in report["reason"]) == ("inconclusive", True)
    assert retake.json("run", "--ignore", "growth", "--", program, case)["verdict"] == "ok"
    assert retake.json("run", "--ignore", "leak", "--", program, case)["verdict"] == "inconclusive"


@pytest.mark.parametrize(
    "case", ["in-tree", "in-table", "in-row", "closure", "from-this", "from-this-new", "watched"]
)
def test_a_cycle_names_the_lines_that_closed_it(retake, program, case):
    (finding,) = retake.json("explore", "--", program, case)["findings"]
    assert lines_of(finding, "holds") == tagged(case)
    assert lines_of(finding, "or") == (tagged("watcher") if case == "watched" else set())


@pytest.mark.parametrize("case", ["global", "global-new", "global-weak"])
def test_a_global_that_has_been_destroyed_hides_no_cycle(retake, program, case):
    (finding,) = retake.json("explore", "--", program, case)["findings"]
    assert (finding["kind"], lines_of(finding, "holds")) == ("leak", tagged(case))


@pytest.mark.parametrize("case", ["global-lasts", "global-new-lasts", "global-open"])
def test_what_a_global_still_owns_or_has_freed_is_no_leak(retake, program, case):
    assert retake.json("explore", "--", program, case)["verdict"] == "ok"


def test_a_lists_links_are_no_cycle(retake, program):
    (finding,) = retake.json("run", "--", program, "no-cycle")["findings"]
    assert "cycle" not in finding["message"]
    assert lines_of(finding, "made") == tagged("no-cycle")
