"""The package keeps up with the C++ headers."""

import inspect
import re

import pytest

import powertrain
from powertrain import io, isochrone, sino, wlcss
from support import ROOT

PUBLIC = {
    name: value
    for module in (powertrain, io, isochrone, sino, wlcss)
    for name, value in vars(module).items()
    if not name.startswith("_") and getattr(value, "__module__", "").startswith("powertrain")
}
HEADERS = re.sub(
    r"//.*",
    "",
    "".join(
        path.read_text() for path in ROOT.glob("include/**/*.hpp") if "interop" not in path.parts
    ),
)
BINDINGS = "".join(path.read_text() for path in ROOT.glob("src/python/*.?pp"))
OPTIONS = {
    name: re.findall(r"^ *(.+?) (\w+)(?:\{\}| = .*)?;$", body, re.MULTILINE)
    for name, body in re.findall(r"^struct (\w+Options) \{(.*?)^\};", HEADERS, re.M | re.DOTALL)
    if name != "ContextOptions"
}


def keywords_of(name):
    """The members of a struct, with those of nested options in place of their own names."""
    keywords = set()
    for kind, member in OPTIONS[name]:
        nested = kind.rpartition("::")[2]
        keywords |= keywords_of(nested) if nested in OPTIONS else {member}
    return keywords


@pytest.mark.parametrize("name", sorted(OPTIONS))
def test_every_option_is_bound_and_declared(name):
    bound = re.search(rf"POWERTRAIN_OPTIONS\((?:\w+::)?{name},([^)]*)\)", BINDINGS)
    assert re.findall(r"\w+", bound[1]) == [member for _, member in OPTIONS[name]]
    declared = set(PUBLIC[name].__annotations__ if name != "ReadRasterOptions" else ["level"])
    by_position = {"size", "angle", "axis", "sets"}
    assert declared <= keywords_of(name) <= declared | by_position


def test_every_function_is_offered_with_a_docstring():
    names = re.findall(r"^POWERTRAIN_API [^(;]*?(\w+)\(", HEADERS, re.MULTILINE)
    # NumPy, the json and csv modules, or a method of Array or Model do these.
    elsewhere = "to_float to_half name_of to_string to_csv to_json version is_picture_path"
    elsewhere += " check_picture_output picture_reader picture_readers"
    elsewhere += " overview masked_transform"  # Masked arrays, and the jobs on rasters.
    methods = "copy stream contiguous fill labels_of"
    wanted = {name.removesuffix("_into") for name in names} - set(f"{elsewhere} {methods}".split())
    assert len(wanted) > 80
    assert [name for name in wanted if not inspect.getdoc(PUBLIC.get(name, lambda: 0))] == []
