"""Has pip build the shared libraries and the command through the project's Makefile."""

import os
import re
import shlex
import shutil
import subprocess
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.metadata.plugin.interface import MetadataHookInterface

ROOT = Path(__file__).resolve().parents[2]
LIBRARIES = ("libcolorsched.so", "libcolorsched_files.so")
DEBIAN_PACKAGE_OF_HEADER = {
    "metis.h": "libmetis-dev",
    "zlib.h": "zlib1g-dev",
    "expat.h": "libexpat1-dev",
    "lz4.h": "liblz4-dev",
    "lzma.h": "liblzma-dev",
    "b64/cdecode.h": "libb64-dev",
    "jansson.h": "libjansson-dev",
    "xxhash.h": "libxxhash-dev",
}


def header_version() -> str:
    header = (ROOT / "include/colorsched/common.h").read_text()
    return ".".join(re.findall(r"#define COLORSCHED_VERSION_\w+ (\d+)", header))


def missing_packages() -> dict[str, str]:
    """Maps each program or header that the build lacks to its Debian package."""
    compiler = shlex.split(os.environ.get("CC") or "cc")
    programs = {name: "build-essential" for name in ("make", compiler[0]) if not shutil.which(name)}
    if programs:
        return programs
    flags = shlex.split(f"{os.environ.get('CPPFLAGS', '')} {os.environ.get('CFLAGS', '')}")
    preprocess = [*compiler, *flags, "-E", "-x", "c", os.devnull, "-include"]
    return {
        header: package
        for header, package in DEBIAN_PACKAGE_OF_HEADER.items()
        if (header != "metis.h" or os.environ.get("METIS") != "0")
        and subprocess.run([*preprocess, header], capture_output=True).returncode
    }


def make(*targets: Path) -> None:
    if missing := missing_packages():
        raise SystemExit(
            f"colorsched cannot be built without {', '.join(missing)}. On Debian or Ubuntu: "
            f"apt-get install {' '.join(sorted(set(missing.values())))}"
        )
    # A make that started pip must not pass on its options, and Python cannot load ASan late.
    environment = {"CUDA_ARCHS": "all", **os.environ, "MAKEFLAGS": "", "SANITIZE": ""}
    jobs = len(os.sched_getaffinity(0))
    command = ["make", "-s", f"-j{jobs}", f"BUILD={targets[0].parent}", *map(str, targets)]
    if subprocess.run(command, cwd=ROOT, env=environment).returncode:
        raise SystemExit("colorsched did not build. If nvcc is at fault, CUDA=0 leaves it out.")


class LicenseHook(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        """The wheel of `make wheel` also has the licences of what it bundles."""
        parts = os.environ.get("COLORSCHED_WHEEL_PARTS")
        bundled = Path(parts, "licenses/SPDX").read_text().splitlines() if parts else []
        metadata["license"] = " AND ".join(["MIT", *bundled])


class MakeHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.folder = tempfile.TemporaryDirectory(prefix="colorsched-")
        parts = os.environ.get("COLORSCHED_WHEEL_PARTS")  # `make wheel` has built them already
        folder = Path(parts or self.folder.name)
        libraries, command = [folder / name for name in LIBRARIES], folder / "colorsched"
        if parts:
            build_data["force_include"][str(folder / "licenses")] = "colorsched/licenses"
            build_data["force_include"][str(command)] = "colorsched/colorsched"
            command = ROOT / "bindings/python/launcher.py"
        else:
            make(*libraries, command)
        for library in libraries:
            if version == "editable":
                installed = ROOT / "bindings/python/colorsched" / library.name
                installed.unlink(missing_ok=True)  # a running program may have it mapped
                shutil.copy(library, installed)
            else:
                build_data["force_include"][str(library.resolve())] = f"colorsched/{library.name}"
        build_data["shared_scripts"][str(command)] = "colorsched"
        build_data["pure_python"] = False
        build_data["tag"] = "py3-none-" + re.sub(r"[-.]", "_", sysconfig.get_platform())

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.folder.cleanup()
