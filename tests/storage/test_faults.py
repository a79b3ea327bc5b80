"""Quick, seeded runs of the fault and fuzz benchmarks, each in a process of its own."""

import shutil
import subprocess
import sys

import pytest
from pytest import param
from support import ROOT

OWN_MOUNTS = ["unshare", "--map-root-user", "--mount"]
long = pytest.mark.long
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on memory")


def quick(script, name, wrapper=()):
    command = [*wrapper, sys.executable, ROOT / "benchmarks" / script, "--quick", name]
    done = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("name", ["crowd", param("steps", marks=long), param("kills", marks=long)])
def test_crowding_and_kills_lose_and_damage_nothing(name):
    assert "lost 0, damaged 0" in quick("faults.py", name)


def test_a_full_disk_loses_and_damages_nothing():
    if not shutil.which("unshare") or subprocess.run([*OWN_MOUNTS, "true"]).returncode:
        pytest.skip("cannot mount a small disk here")
    assert "lost 0, damaged 0" in quick("faults.py", "full", OWN_MOUNTS)


@pytest.mark.parametrize(
    "name",
    ["queries", "imports", param("parser", marks=long), param("limits", marks=[long, linux_only])],
)
def test_mangled_and_extreme_input_is_handled(name):
    assert "passed" in quick("fuzz.py", name)
