"""The C compiler's view of colorsched.h against the package's mirror of it."""

import ctypes
import os
import re
import shlex
import subprocess
from pathlib import Path
from typing import get_args

from samples import ROOT

from colorsched import _c, _dynamic, _plan

STRUCTS = {
    "colorsched" + re.sub("([A-Z])", r"_\1", struct.__name__).lower(): struct
    for struct in (_c.Error, _c.Bound, _c.BoundUsage, *_c.Struct.__subclasses__())
}
HEADERS = "".join(path.read_text() for path in (ROOT / "include/colorsched").glob("*.h"))
C_TYPES = {"bfloat16": "BF16", "complex128": "COMPLEX_F64", "complex64": "COMPLEX_F32"}
ENUMS = {
    "colorsched_status": ["OK", *(f"ERROR_{name}" for name in _c.STATUSES[1:])],
    "colorsched_type": [C_TYPES.get(name, name[0] + name[-2:]) for name in _c.TYPES],
    "colorsched_device": _c.DEVICES,
    "colorsched_method": [name.replace("-", "_") for name in _c.METHODS],
    "colorsched_engine": [f"ENGINE_{name}" for name in _c.ENGINES],
    "colorsched_op": _c.OPS,
    "colorsched_on_bad_index": [name for name in vars(_c) if name.startswith("ON_BAD_")],
    "colorsched_cells": [f"CELLS_{name}" for name in _c.CELLS],
}


def assert_c_agrees(expected: dict[str, int], folder: Path) -> None:
    """Each key is a C expression."""
    lines = [f'printf("%lld\\n", (long long)({expression}));' for expression in expected]
    source = "\n".join(["#include <colorsched.h>", "int main(void) {", *lines, "}"])
    compiler = [*shlex.split(os.environ.get("CC", "cc")), f"-I{ROOT}/include", "-x", "c", "-"]
    subprocess.run([*compiler, "-o", folder / "probe"], input=source, text=True, check=True)
    printed = subprocess.check_output([folder / "probe"]).split()
    assert dict(zip(expected, map(int, printed), strict=True)) == expected


def test_every_field_has_the_offset_and_size_that_c_gives_it(tmp_path):
    expected = {}
    for name, struct in STRUCTS.items():
        expected[f"sizeof({name})"] = ctypes.sizeof(struct)
        for field, kind in struct._fields_:
            member = f"(({name} *)0)->{field}"
            expected[f"offsetof({name}, {field})"] = getattr(struct, field).offset
            expected[f"sizeof({member})"] = ctypes.sizeof(kind)
            expected[f"_Generic({member}, double: 1, default: 0)"] = kind is ctypes.c_double
    assert len(STRUCTS) > 10
    assert_c_agrees(expected, tmp_path)


def test_structs_start_with_the_defaults_of_c(tmp_path):
    makers = {_c.RunnerOptions: "colorsched_runner_defaults()"}
    makers[_c.Assembly] = "colorsched_assembly_into(COLORSCHED_F64, NULL, NULL)"
    makers[_c.Output] = "colorsched_output_f64(NULL, 1)"
    makers[_c.Array] = "colorsched_array_strided(NULL, 0, 0)"
    makers[_c.InputInfo] = "(colorsched_input_info){0}"
    expected = {
        f"{makers.get(struct, name + '_defaults()')}.{field}": getattr(struct(), field) or 0
        for name, struct in STRUCTS.items()
        for field, kind in struct._fields_
        if issubclass(struct, _c.Struct) and field != "uses"
        if not issubclass(kind, ctypes.Array | ctypes.Structure)
    }
    assert_c_agrees(expected, tmp_path)


def test_constants_have_the_values_of_c(tmp_path):
    expected = {name: value for name, value in vars(_c).items() if type(value) is int}
    for enum, names in ENUMS.items():
        body = re.search(rf"typedef enum {enum} {{(.*?)}}", HEADERS, re.DOTALL)[1]
        assert len(re.findall(r"COLORSCHED_\w+ =", body)) == len(names), enum
        expected |= {name.upper(): value for value, name in enumerate(names)}
    assert_c_agrees({f"COLORSCHED_{name}": value for name, value in expected.items()}, tmp_path)


def test_functions_take_the_arguments_that_c_declares():
    for name, (_, *arguments) in _c.FUNCTIONS.items():
        declared = re.search(rf"API [^;(]*\bcolorsched_{name}\((.*?)\);", HEADERS, re.DOTALL)[1]
        parameters = [] if declared == "void" else declared.split(",")
        for parameter, argument in zip(parameters, arguments, strict=True):
            assert (argument is ctypes.c_int64) == bool(re.search(r"int64_t \w", parameter)), name
            assert (argument is ctypes.c_double) == bool(re.search(r"double \w", parameter)), name
            assert (argument is ctypes.c_size_t) == bool(re.search(r"size_t \w", parameter)), name
            if struct := {s: n for n, s in STRUCTS.items()}.get(argument._type_):
                assert f"{struct} *" in parameter, name


def test_annotations_offer_every_choice():
    assert {*get_args(_plan.Method), "imported"} == {*_c.METHODS}
    assert get_args(_dynamic.QuickMethod) == _c.QUICK_METHODS
    assert (*get_args(_plan.Engine), "strands") == _c.ENGINES  # it takes no values in memory
    assert {*get_args(_plan.Op)} == {*_c.OPS, "sum"}
