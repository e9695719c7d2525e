"""Which object an event is logged for, when its pointer leads into the middle of one."""

PROGRAM = """
    #include <retake/probe.h>
    #include <stdlib.h>
    struct Named { virtual void name() {} };
    struct Ticking { virtual void tick() {} };
    struct Sprite : Named, Ticking { int lock, x; };
    struct Plain { long id, x; };

    static void mark(const char *word) { rtk_probe_note("mark", word); }
    static void update(const void *pointer) { rtk_probe_event("update", pointer, nullptr); }
    static void update_backwards(const char *kind, Sprite *sprites, int count) {
        for (int i = 0; i < count; i++) rtk_probe_new(&sprites[i], kind, nullptr);
        for (int i = count; i--;) update(static_cast<Ticking *>(&sprites[i]));
    }

    Sprite globals[2];
    struct { Plain plains[3]; long after[2]; } row;
    struct { Plain first; long between; Plain second; } apart;

    int main(int count, char **) {
        if (count > 1) {
            Sprite *crowd = new Sprite[200000];
            update_backwards("Sprite", crowd, 200000);
            delete[] crowd;
            return 0;
        }
        Sprite *heap = new Sprite[3], locals[2];
        update_backwards("heap", heap, 3);
        update_backwards("global", globals, 2);
        update_backwards("local", locals, 2);

        mark("member");
        rtk_probe_label(&heap[1].lock, "lock");
        update(&heap[1].lock), update(&heap[1].x);

        mark("bounds");
        for (Plain &it : row.plains) rtk_probe_new(&it, "plain", nullptr);
        update(&row.plains[2].x), update(&row.after[0]);
        rtk_probe_new(&apart.first, "apart", nullptr);
        rtk_probe_new(&apart.second, "apart", nullptr);
        update(&apart.between);

        mark("anonymous");
        Plain *unnamed = new Plain[2];
        update(&unnamed[0]), update(&unnamed[1]);
        delete[] unnamed;
        delete[] heap;
    }
"""


def test_a_pointer_into_an_object_has_that_objects_name(retake):
    program = retake.build(PROGRAM, ".cpp")
    report = retake.json("run", "--", program)
    assert report["verdict"] == "ok"
    logged = " ".join(name for _, _, event, name in report.events() if event not in ("new", "free"))
    assert logged == (
        "heap#3 heap#2 heap global#2 global local#2 local "
        "member lock heap#2 "
        "bounds plain#3 unnamed unnamed#2 "
        "anonymous unnamed#3 unnamed#4"
    )

    done = retake("check", "--update", "--runs", 1, "--golden", "crowd", "--", program, "crowd")
    assert done.returncode == 0, done.stdout
    assert "update Sprite#{i}  (i = 200000 down to 1)" in (retake.folder / "crowd").read_text()


def test_a_block_that_is_used_again_has_none_of_its_old_names(retake):
    program = retake.build("""
        #include <retake/probe.h>
        #include <stdlib.h>
        int main(void) {
            char *first = malloc(1 << 20), *again = NULL;
            rtk_probe_new(first + 64, "old", NULL);
            volatile size_t address = (size_t)first;
            free(first);
            while ((size_t)(again = malloc(1 << 20)) != address) free(again);
            rtk_probe_event("update", again + 72, NULL);
            free(again);
        }
    """)
    events = retake.json("run", "--", program).events()
    assert [name for _, _, event, name in events if event == "update"] == ["unnamed"]
