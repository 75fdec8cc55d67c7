import re
import shlex

from tests.harness import ROOT
from upcard_server.league.entries import new_league
from upcard_server.league.settings import read_settings

PAGE = (ROOT / "docs/tuning.md").read_text()


def block(language):
    return re.search(rf"(?s)```{language}\n(.*?)```", PAGE)[1]


def test_the_guides_command_gives_an_answer_and_a_report_plots_it(upcard):
    upcard.write("mine.py", block("python"))
    done = upcard.run(*shlex.split(block("sh"))[1:], "--matches", 2)
    assert re.search(r"mine at 66: win=\d+ .*\n.* Elo \(95% interval", done.stdout)
    assert "Forfeits" not in done.stdout
    upcard.inline.run("report", "--out", "site")
    assert (upcard.folder / "site/index.html").read_text().count('<a class="dot') == 3
    assert (upcard.folder / "site/sweep.css").is_file()


def test_the_guides_file_makes_a_grid(upcard):
    upcard.write("mine.py", block("python"))
    settings = read_settings(upcard.folder / upcard.write("league.toml", block("toml")))
    assert new_league(settings, "")[0].size == 6 * 100
