"""Each failure is a real process's, and its fix names the cause."""

import asyncio
import sys
import time
import venv
from dataclasses import replace

import pytest

from tests.harness import require
from upcard_server.bots.advice import MAX_FIX, fix_for
from upcard_server.bots.blame import BuildFailed
from upcard_server.bots.prepare import prepare
from upcard_server.bots.resolve import resolve
from upcard_server.bots.sandbox import sandboxed
from upcard_server.game_spec import GameSpec
from upcard_server.limits import Limits
from upcard_server.referee.faults import Fault
from upcard_server.referee.player import Player
from upcard_server.referee.terms import Terms

TERMS = Terms(game=GameSpec.built_in("66"), secret=b"", move_time_ms=1000, reserve_ms=0)
RUN = 'run = "python bot.py"\n'


async def failing_start(bot):
    try:
        await prepare(bot)
    except BuildFailed as failure:
        bot = replace(bot, problem=str(failure))
    player = Player(bot, 0, TERMS)
    try:
        with pytest.raises(Fault) as caught:
            await player.start()
    finally:
        await player.close()
    print(caught.value.detail)
    return caught.value.fix


@pytest.fixture
def fix_of(upcard):
    def run(files, typed="mine", sandbox=False):
        for name, text in {"bot.toml": RUN, **files}.items():
            upcard.write(f"mine/{name}", text)
        bot = resolve(typed, upcard.folder)
        if sandbox:
            require("bwrap")
            bot = sandboxed(bot, Limits())
        return asyncio.run(failing_start(bot))

    return run


@pytest.mark.parametrize(
    ("source", "others", "words"),
    [
        ("import skimage", [], "line `scikit-image` to requirements.txt"),
        ("import helper", [], "put helper.py in the bot's folder. If it is a package: Add"),
        ("import helper", ["Helper.py"], "asks for helper.py, but the file is Helper.py"),
        ("import helper", ["src/helper.py"], "Import it as src.helper"),
        ("import ai.net", ["ai/other.py"], "no ai/net.py among"),
        ("import msvcrt", [], "has no msvcrt"),
        ("import json.nothing", [], "has no json.nothing"),
        ("import yaml.x", ["yaml.py"], "Your own yaml.py hides"),
        ("from . import helper", ["helper.py"], "Write `import helper`"),
        ("open('w.json')", [], "no w.json among the bot's files"),
        ("open('data/w.json')", ["Data/W.json"], "the file is Data/W.json"),
        ("open('w.json')", ["data/w.json"], 'Open it as "data/w.json"'),
        (r"open('data\\w.json')", ["data/w.json"], 'Write "data/w.json"'),
        (r"open(r'C:\Users\me\w.json')", ["data/w.json"], 'Open it as "data/w.json"'),
        ("open('/no/home/w.json')", [], "Put w.json in the bot's folder"),
        ("open('../w.json')", [], "../w.json is outside the bot's folder"),
        ("open(__file__.replace('bot.py', 'w.json'))", ["W.json"], "the file is W.json"),
        ("open('secret.json')", ["secret.json"], "is in your folder, but is left out"),
        ("import subprocess; subprocess.run(['no-solver'])", [], "No program called no-solver"),
        ("x = 1\ndef f(:\n", [], "syntax error in bot.py, line 2"),
        ("if 1:\n  x = 1\n y = 2", [], "syntax error in bot.py, line 3"),
    ],
)
def test_a_python_failure_names_its_cause(fix_of, source, others, words):
    manifest = RUN + 'ignore = ["secret.json"]'
    assert words in fix_of({"bot.py": source, "bot.toml": manifest, **dict.fromkeys(others, "")})


def test_a_syntax_error_is_placed_in_the_module_that_has_it(fix_of):
    fix = fix_of({"bot.py": "import ai.net", "ai/net.py": "\n\nprint 'hi'"})
    assert "in ai/net.py, line 3" in fix


@pytest.mark.parametrize("ending", ["1 / 0", "next(iter([]))", "eval('(')"])
def test_an_error_that_was_survived_is_not_blamed(fix_of, ending):
    source = "import traceback\ntry: import skimage\nexcept ImportError: traceback.print_exc()\n"
    assert fix_of({"bot.py": source + ending}) == ""


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_a_source_file_in_another_encoding_is_to_be_saved_again(fix_of, tmp_path, encoding):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/bot.py").write_text("name = 'Zoë'\n", encoding)
    assert "not saved as UTF-8" in fix_of({})


def test_a_script_is_told_of_inline_metadata(fix_of):
    fix = fix_of({"bot.py": "import skimage"}, "mine/bot.py")
    assert '# dependencies = ["scikit-image"]' in fix


def test_a_python_that_lacks_the_sdk_is_named(fix_of, tmp_path):
    venv.create(tmp_path / "bare", symlinks=True)
    fix = fix_of({"bot.py": "import upcard"}, "me=bare/bin/python mine/bot.py")
    assert "The `python` in this NAME=COMMAND is your own, and lacks the Upcard SDK" in fix


def test_a_command_is_told_to_install_a_package_itself(fix_of):
    fix = fix_of({"bot.py": "import skimage"}, f"me={sys.executable} mine/bot.py")
    assert "pip install scikit-image" in fix


@pytest.mark.parametrize(
    ("manifest", "words"),
    [
        ('run = "no-such-tool bot.py"', "No program called no-such-tool"),
        ('run = "true"\nbuild = "no-such-cc"', "No program called no-such-cc"),
        ('run = "exec build/bot"', "There is no build/bot"),
        ('run = "bot.exe"', "bot.exe is for another system"),
        ('run = "python main.py"', "no main.py among"),
        ('run = "python Bot.py"', "the file is bot.py"),
    ],
)
def test_a_command_that_cannot_run_names_what_is_missing(fix_of, manifest, words):
    assert words in fix_of({"bot.toml": manifest, "bot.py": ""})


@pytest.mark.parametrize(
    ("source", "typed", "words"),
    [
        ("import skimage", "mine", "(none). Do without it, or ask the host to add it with `--py"),
        ("open('notes.txt', 'w')", "mine", "folder is read-only"),
        ("open('w' + '.json')", "mine/bot.py", "entered as a lone script, without w.json"),
        ("__import__('hel' + 'per')", "mine/bot.py", "lone script, without helper.py"),
    ],
)
def test_the_sandbox_has_fixes_of_its_own(fix_of, source, typed, words):
    assert words in fix_of({"bot.py": source, "w.json": "", "helper.py": ""}, typed, sandbox=True)


def test_the_hosts_packages_are_listed(upcard):
    bot = resolve(upcard.write("mine.py", ""), upcard.folder)
    bot = replace(bot, sandbox=Limits(python_packages=("numpy", "Scikit_Learn==1.5")))
    fix = fix_for(bot, "ModuleNotFoundError: No module named 'torch'")
    assert "lists (numpy, Scikit_Learn==1.5)" in fix and "--python-package torch" in fix


def test_a_package_is_to_be_added_to_the_list_that_counts(fix_of):
    project = '[project]\nname = "mine"\ndependencies = ["numpy"]'
    fix = fix_of({"bot.py": "import skimage", "pyproject.toml": project})
    assert "Add `scikit-image` to the packages that pyproject.toml lists" in fix


def test_a_package_that_is_listed_already_is_not_asked_for_again(fix_of, monkeypatch):
    monkeypatch.setenv("UV_OFFLINE", "1")
    fix = fix_of({"bot.py": "import skimage", "requirements.txt": "Scikit_Image==0.0.0"})
    assert "requirements.txt lists it. Correct any line" in fix


GO = {"go.mod": "module bot\ngo 1.21\n"}
GO_BUILD = 'run = "./bot"\nbuild = "GOPROXY=off go build -buildvcs=false -o bot ."'
RUSTC = 'run = "./main"\nbuild = "rustc main.rs"'
JAVAC = 'run = "java Main"\nbuild = "javac Main.java"'
NODE = 'run = "node bot.js"'
GCC = 'run = "./a.out"\nbuild = "g++ bot.cc"'
JAVA_MAIN = "class Main {{ public static void main(String[] a) throws Exception {{\n{}\n}} }}"
LANGUAGES = [
    ("go", GO_BUILD, {**GO, "main.go": "package main\nfunc main( {}"}, "in main.go, line 2"),
    ("go", GO_BUILD, {**GO, "main.go": 'package main\nimport "a.test/b"'}, "go get a.test/b"),
    ("rustc", RUSTC, {"main.rs": "fn main() {\n let = ; }"}, "in main.rs, line 2"),
    ("rustc", RUSTC, {"main.rs": "fn main() { rand::random(); }"}, "cargo add rand"),
    ("rustc", RUSTC, {"main.rs": 'fn main() { std::fs::read("w").unwrap(); }'}, "is missing"),
    ("javac", JAVAC, {"Main.java": JAVA_MAIN.format("int = ;")}, "in Main.java, line 2"),
    (
        "javac",
        JAVAC,
        {"Main.java": JAVA_MAIN.format('new java.io.FileReader("w.bin");'), "W.bin": ""},
        "the file is W.bin",
    ),
    ("node", NODE, {"bot.js": "\nlet = = 1"}, "in bot.js, line 2"),
    ("node", NODE, {"bot.js": "require('no-such-pad')"}, "npm install no-such-pad"),
    ("node", NODE, {"bot.js": "require('fs').readFileSync('w')", "W": ""}, "the file is W"),
    ("g++", GCC, {"bot.cc": "\nint main( {"}, "in bot.cc, line 2"),
    ("g++", GCC, {"bot.cc": "#include <no/such.h>"}, "no/such.h is missing"),
    (
        "g++",
        "run = './bot'\nbuild = 'echo -- Could NOT find c-ares; g++ -o bot bot.cc'",
        {"bot.cc": "\nint main( {"},
        "in bot.cc, line 2",
    ),
]


@pytest.mark.slow
@pytest.mark.parametrize(("tool", "manifest", "files", "words"), LANGUAGES)
def test_other_languages_errors_are_read(fix_of, tool, manifest, files, words):
    require(tool)
    assert words in fix_of({"bot.toml": manifest, **files})


@pytest.mark.slow
def test_a_sandboxed_build_that_wants_the_network_is_told_so(fix_of):
    require("cargo")
    crate = '[package]\nname = "bot"\nversion = "0.1.0"\n[dependencies]\nnot-cached = "1"'
    files = {"bot.toml": RUN + 'build = "cargo build"', "Cargo.toml": crate, "src/main.rs": ""}
    assert "The build wanted the network" in fix_of(files, sandbox=True)


@pytest.mark.parametrize("piece", ["a", "a.b:1", "open ", "sh: 1: ", "Error\n", "Load model "])
def test_any_output_is_read_quickly_and_quoted_briefly(upcard, piece):
    bot = resolve(upcard.write("mine.py", ""), upcard.folder)
    last = f"\nOSError: No such file or directory: '\x1b[2J{'x' * 190}'"
    began = time.process_time()
    assert fix_for(bot, piece * 1_000_000, building=True) == ""
    fix = fix_for(bot, piece * 1_000_000 + last)
    assert time.process_time() - began < 1
    assert r"\x1b[2Jxxx" in fix and fix.isprintable() and len(fix) <= MAX_FIX


@pytest.mark.parametrize(
    ("typed", "flags"),
    [
        ("mine:depth=-3", "--param mine.depth=-3"),
        ("v1.2:depth=3,style=bold", "--param v1.2.depth=3 --param v1.2.style=bold"),
        ("mine:old=false", None),
    ],
)
def test_an_entrys_name_given_as_a_bot_is_told_its_flags(fix_of, typed, flags):
    fix = fix_of({}, typed)
    assert fix.endswith(f"with {flags}") if flags else "--param" not in fix
