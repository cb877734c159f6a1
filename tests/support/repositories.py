"""Real git repositories, in the current folder."""

import subprocess


def git(*arguments, check=True, **options):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    command = ["git", *identity, *map(str, arguments)]
    return subprocess.run(command, check=check, capture_output=True, text=True, **options)


def commit():
    git("init", "--initial-branch=main")
    git("add", "-A")
    git("commit", "--allow-empty", "-m", "Release")
