"""The man page and the completions, as mandoc and the shells read them."""

import re
from pathlib import Path

import pytest
from program import run

BASH = """source ./script; read -ra COMP_WORDS <<<"$1"; COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
_texbake "${COMP_WORDS[0]}" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; printf '%s\\n' "${COMPREPLY[@]}" """

# zsh completes only in its line editor, so this one types into another on a pseudo-terminal, and has it run the line.
ZSH = """mv script _texbake; zmodload zsh/zpty; zpty editor zsh -f
zpty -w editor 'fpath+=~; autoload compinit; compinit -u -D; texbake texturetool() { print -- $@[-1] >result }'
zpty -w editor "$1"$'\\t'; zpty -w editor exit; zpty -r editor >/dev/null; cat result"""

FISH = "function texbake; end; function texturetool; end; source ./script; complete -C $argv[1] | cut -f1"

SHELLS = {"bash": ["-c", BASH, "bash"], "zsh": ["-fc", ZSH, "zsh"], "fish": ["--no-config", "-c", FISH]}


@pytest.mark.parametrize("shell", SHELLS)
@pytest.mark.parametrize(
    "typed, completed",
    [
        ("texbake shad", "shader"),
        ("texbake photo", "photo.png"),
        ("texbake a.png --alpha-c", "--alpha-cutoff"),
        ("texbake a.png -e etc2-r", "etc2-rgba"),
        ("texbake a.png --budget hi", "high"),
        ("texbake batch --pr", "--prune"),
        ("texturetool --lis", "--list"),
    ],
)
def test_a_shell_completes(shell, typed, completed):
    Path("photo.png").touch()
    run("generate", shell, "-o", "script")
    result = run(*SHELLS[shell], typed, program=shell, env={"HOME": str(Path.cwd())}, timeout=60)
    assert result.stdout.splitlines()[0] == completed


def test_the_man_page_has_every_command_and_option():
    run("generate", "man", "-o", "texbake.1")
    run("-Tlint", "-Werror", "texbake.1", program="mandoc")
    page = re.sub(".\b", "", run("-Tascii", "-Owidth=999", "texbake.1", program="mandoc").stdout)
    listing = run("--help").stdout.split("Exit status")[0]
    commands = re.findall(r"^  (\w+)", listing, re.MULTILINE)
    sections = dict(re.findall(r"^   texbake (\w+)(.*?)(?=^ {0,3}\S)", page, re.MULTILINE | re.DOTALL))
    assert list(sections) == commands and "batch" in commands
    for command in commands:
        assert set(re.findall(r"--[\w-]+", run(command, "--help").stdout)) <= set(
            re.findall(r"--[\w-]+", sections[command])
        )
