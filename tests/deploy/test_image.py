"""The parts of the image that need no container engine: its pins and its entry point."""

import platform

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from deploy import entrypoint
from tests.servers import ROOT


def requirements(path):
    lines = (line.partition("#")[0].strip() for line in (ROOT / path).read_text("utf-8").splitlines())
    return {canonicalize_name(each.name): each.specifier for each in map(Requirement, filter(None, lines))}


def pins():
    """Fails on anything but one exact version."""
    return {
        name: Version(str(specifier).removeprefix("=="))
        for name, specifier in requirements("deploy/requirements.lock").items()
    }


def test_the_pins_satisfy_the_requirements():
    pinned = pins()
    unmet = [
        name
        for name, wanted in requirements("requirements.txt").items()
        if name not in pinned or pinned[name] not in wanted
    ]
    assert unmet == [], "Refresh deploy/requirements.lock, as docs/deployment.md says"


def test_the_pinned_torch_is_the_cpu_build():
    assert pins()["torch"].local == "cpu"
    assert [name for name in pins() if name.startswith(("nvidia", "cuda", "triton"))] == []


@pytest.mark.parametrize(
    ("missing", "target"), [("avx512f", "x86-64-v3"), ("avx2", "generic"), ("fma", "generic"), ("bmi2", "generic")]
)
def test_a_processor_gets_no_instruction_that_it_lacks(missing, target):
    from llvmlite.binding import get_host_cpu_features

    known_to_llvm = set(get_host_cpu_features())
    expected = target if platform.machine() == "x86_64" else "generic"
    assert entrypoint.best_target(known_to_llvm - {missing}) == expected


def test_a_processor_of_unknown_features_gets_generic_code():
    assert entrypoint.best_target(set()) == "generic"


def test_the_kernels_go_to_the_first_folder_that_takes_them_on_every_start(tmp_path):
    kernels, unusable, scratch = tmp_path / "generic", tmp_path / "a file", tmp_path / "scratch"
    kernels.mkdir()
    (kernels / "kernel").write_text("code")
    unusable.touch()
    assert entrypoint.writable_copy(kernels, [unusable]) is None
    for _ in range(2):
        copy = entrypoint.writable_copy(kernels, [unusable, scratch])
        assert (copy.parent, (copy / "kernel").read_text()) == (scratch, "code")
        (copy / "kernel").write_text("damaged")
