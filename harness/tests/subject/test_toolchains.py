"""Newer compilers, libc++, and the sanitizers' interface: each links, fires and stays silent."""

import re
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
HOOKS = HERE / "toolchains/hooks.c"
HIDDEN = HERE / "toolchains/hidden.cpp"
STANDARD = HERE / "programs/standard.cpp"
COMPILERS = {"gcc": "g++", "clang-19": "clang++-19 -stdlib=libc++ -fexperimental-library"}
NOT_IN_LIBCXX = "atomic_shared_pointer"


def cases(source, *compilers):
    found = re.findall(r'^CASE\((\w+), "(.*)"\)', source.read_text(), re.MULTILINE)
    return [
        pytest.param(source, compiler, name, verdict, id=f"{name}-{compiler}")
        for compiler in compilers
        for name, verdict in found
        if name != NOT_IN_LIBCXX
    ]


def compile_with(retake, compiler, command, *words):
    names = {"RETAKE_CC": compiler, "RETAKE_CXX": COMPILERS[compiler]}
    done = retake(command, "-w", *words, env=retake.env | names)
    assert done.returncode == 0, done.stderr


@pytest.fixture
def build(retake):
    def built(source, compiler):
        # Blank lines take the place of a case that can't be built, so the others stay put.
        missing = re.compile(rf"^CASE\({NOT_IN_LIBCXX}.*?^}}", re.MULTILINE | re.DOTALL)
        text = missing.sub(lambda it: "\n" * it[0].count("\n"), source.read_text())
        is_c = source.suffix == ".c"
        return retake.build_once(
            *(["cc"] if is_c else ["c++", "-std=c++20"]),
            *("-w", "-O1", "-I", source.parent, source.name),
            compiler=compiler if is_c else COMPILERS[compiler],
            name=source.stem,
            sources={source.name: text},
        )

    return built


@pytest.mark.parametrize(
    ("source", "compiler", "name", "verdict"),
    cases(HOOKS, *COMPILERS) + cases(HIDDEN, *COMPILERS) + cases(STANDARD, "clang-19"),
)
def test_a_case_gets_its_verdict(retake, build, source, compiler, name, verdict):
    runs = 200 if verdict == "ok" else 2000
    program = build(source, compiler)
    report = retake.json("explore", "--jobs", 1, "--runs", runs, "--", program, name)
    assert report["verdict"] == verdict, [
        report["reason"],
        *(it["message"] for it in report["findings"]),
    ]
    if verdict != "ok":
        lines = source.read_text().splitlines()
        sites = [site for finding in report["findings"] for site in finding["sites"]]
        own = [site for site in sites if Path(site["file"] or "").stem == program.name]
        assert any("// here" in lines[site["line"] - 1] for site in own)


@pytest.mark.parametrize(
    "name",
    [
        "call_once_orders_its_routine",
        "the_last_weak_pointer_frees_the_block",
        "a_barrier_orders_every_arrival",
        "a_promise_of_void_carries_its_exception",
        "a_notify_ends_a_wait",
    ],
)
def test_a_program_with_libcxx_still_runs_on_its_own(build, name):
    assert (
        subprocess.run([build(HIDDEN, "clang-19"), name], check=False, timeout=120).returncode == 0
    )


def test_a_plugin_may_bring_libcxx_into_a_c_program(retake):
    plugin = """
        #include <future>
        extern "C" int play() {
            auto task = std::async(std::launch::async, [] { throw 1; });
            try { task.get(); } catch (int) { return 0; }
            return 1;
        }
    """
    words = ["-shared", "-fPIC", retake.write(plugin, "plugin.cpp"), "-o", "plugin.so"]
    compile_with(retake, "clang-19", "c++", *words)
    host = retake.build("""
        #include <dlfcn.h>
        int main(void) { return ((int (*)(void))dlsym(dlopen("./plugin.so", RTLD_NOW), "play"))(); }
    """)
    report = retake.json("explore", "--runs", 30, "--", host)
    assert (report["verdict"], report["reason"]) == ("ok", None)


def test_whatever_threadsanitizer_offers_links_into_a_program_and_a_plugin(retake):
    def clang(option):
        return subprocess.check_output(["clang-19", option], text=True).strip()

    headers = Path(clang("-print-resource-dir"), "include/sanitizer")
    declared = set()
    for name in [
        "common_interface_defs",
        "tsan_interface",
        "tsan_interface_atomic",
        "allocator_interface",
        "lsan_interface",
    ]:
        declared |= set(re.findall(r"\b(__\w+)\(", (headers / f"{name}.h").read_text()))
    machine = clang("-dumpmachine").partition("-")[0]
    runtime = next(headers.parents[1].glob(f"lib/**/libclang_rt.tsan-{machine}.a"))
    table = subprocess.run(["nm", "-g", runtime], capture_output=True, text=True, check=True).stdout
    # Its weak functions are there for a program to define.
    defined = set(re.findall(r" T (\w+)$", table, re.MULTILINE))
    names = sorted(
        name for name in defined if name in declared or re.match(r"(WTF)?Annotate", name)
    )
    assert len(names) > 150

    uses = "".join(f"void {name}(void);\n" for name in names)
    uses += f"void (*uses[])(void) = {{{', '.join(names)}}};\n"
    compile_with(
        retake,
        "gcc",
        "cc",
        "-shared",
        "-fPIC",
        "-Wl,--no-undefined",
        retake.write(uses, "plugin.c"),
        "-o",
        "plugin.so",
    )
    host = retake.build(
        """
        #include <assert.h>
        #include <dlfcn.h>
        #include <string.h>
        int main(int count, char **words) {
            void **uses = dlsym(dlopen("./plugin.so", RTLD_NOW), "uses");
            for (int i = 0; i < %d; i++) {
                Dl_info from;
                assert(dladdr(uses[i], &from) && !strstr(from.dli_fname, ".so"));
            }
        }
    """.replace("%d", str(len(names))),
        flags=["-D_GNU_SOURCE"],
    )
    assert retake.json("run", "--", host)["verdict"] == "ok"


def test_a_static_libcxx_is_inconclusive(retake):
    source = retake.write("#include <memory>\nint main() { std::make_shared<int>(); }\n", "a.cpp")
    compile_with(retake, "clang-19", "c++", "-static-libstdc++", source)
    report = retake.json("run", "--", "./a.out")
    assert report["verdict"] == "inconclusive"
    assert "shared libc++" in report["reason"]
