"""`desync --from` compares a play's pictures, and takes no pacing for a desync."""

from table import Play, build, line_of


def test_a_play_has_a_desync_only_if_the_clock_decides_more_than_its_pace(retake, screen):
    game = build(retake, "duel")
    play = Play(retake, screen, "--", game, "steady")
    play.pass_frames(15)
    play.send("click", 1)
    play.pass_frames(15)
    play.send("key", "q")
    assert play.end() == 0

    def seek(way):
        return retake.json("desync", "--from", "play.db", "--runs", 4, "--", game, way)

    assert (seek("steady")["verdict"], seek("paced")["verdict"]) == ("ok", "ok")
    found = seek("glow")
    (finding,) = found["findings"]
    assert (finding["cause"], finding["sites"][0]["line"]) == ("clock", line_of("duel", "glow"))
    assert "the picture differs" in finding["message"]
    assert retake.json("replay", found["recording"])["verdict"] == "desync"
    other = retake.json("replay", found["recording"], "--run", finding["reference_run"])
    assert other["verdict"] == "ok"
