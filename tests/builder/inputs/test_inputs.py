import gzip
import os
import pickle
import random
import zipfile

import fsspec
import pytest
from submissions_made import tarred, zipped

from filingmill_builder.base import limits
from filingmill_builder.base.errors import InputError, SetupError
from filingmill_builder.inputs import find_files, find_inputs, inputs_in

NOISE = {f"{number}.nc": random.Random(number).randbytes(20_000) for number in range(6)}


def contents(paths):
    """Each input's bytes or else its cause, read as a worker would."""
    found = {}
    for each in find_inputs(paths):
        try:
            with pickle.loads(pickle.dumps(each)).open() as body:
                found[each.name] = body.read()
        except InputError as error:
            found[each.name] = str(error)
    return found


def of_file(tmp_path, data):
    (tmp_path / "x").write_bytes(data)
    return contents(tmp_path / "x")


def test_archives_are_known_by_content_at_any_depth(tmp_path):
    inner = {
        "b.gz": gzip.compress(b"B"),
        "c": zipped({"d/e.htm": "E"}),
        "f": tarred({"g": b"G"}, "w"),
    }
    assert of_file(tmp_path, tarred({"./a.nc": b"A", **inner})) == {
        "x/a.nc": b"A",
        "x/b.gz": b"B",
        "x/c/d/e.htm": b"E",
        "x/f/g": b"G",
    }
    assert of_file(tmp_path, gzip.compress(b"one") + gzip.compress(b" two")) == {"x": b"one two"}


def test_a_folder_is_walked_in_order_once(tmp_path):
    (tmp_path / "b").mkdir()
    for name in ("c", "b/z", "a"):
        (tmp_path / name).write_bytes(b"1")
    (tmp_path / "b" / "loop").symlink_to(tmp_path)
    (tmp_path / "gone").symlink_to(tmp_path / "nowhere")
    found = contents(tmp_path)
    assert list(found) == ["a", "b/z", "c", "gone"]
    assert "cannot be read" in found["gone"]


def test_a_missing_path_is_refused_before_anything_is_read(tmp_path):
    for missing in (tmp_path / "missing", "memory://missing"):
        with pytest.raises(SetupError, match="missing: no such file"):
            find_inputs([tmp_path, missing])


@pytest.mark.parametrize("member", ["20240424800359.xml", "Contents/header.xml"])
def test_a_dart_zip_and_an_hwpx_are_one_filing(tmp_path, member):
    data = zipped({member: "<a/>"})
    assert of_file(tmp_path, data) == {"x": data}
    assert of_file(tmp_path, tarred({"y": data})) == {"x/y": data}


def test_a_members_name_cannot_leave_the_folder(tmp_path):
    members = {"../../a": b"1", "/etc/b": b"2", "..\\c": b"3"}
    assert list(of_file(tmp_path, tarred(members))) == ["x/a", "x/etc/b", "x/c"]


def test_hangul_names_from_a_windows_zip(tmp_path):
    name = "사업보고서.htm".encode("cp949")
    data = zipped({"n" * len(name): "1"}).replace(b"n" * len(name), name)
    assert list(of_file(tmp_path, data)) == ["x/사업보고서.htm"]


@pytest.mark.parametrize(
    "damage",
    [
        lambda: tarred(NOISE)[:70_000],
        lambda: tarred(NOISE)[:-8] + bytes(8),
        lambda: tarred(NOISE, "w").replace(b"3.nc\0", b"3.nx\0"),
        lambda: tarred(NOISE, "w").partition(b"3.nc\0")[0],
    ],
    ids=["cut", "wrong sum", "bad entry", "cut between members"],
)
def test_a_damaged_tar_gives_its_good_members_and_then_the_cause(tmp_path, damage):
    found = of_file(tmp_path, damage())
    assert found["x/1.nc"] == NOISE["1.nc"]
    assert "damaged or incomplete" in found["x"]


def test_a_damaged_zip_member_fails_alone(tmp_path):
    data = bytearray(zipped(NOISE))
    data[1000] ^= 1
    found = of_file(tmp_path, data)
    assert "damaged" in found.pop("x/0.nc")
    assert list(found.values()) == list(NOISE.values())[1:]
    assert "damaged" in of_file(tmp_path, data[:-100])["x"]
    assert "damaged" in of_file(tmp_path, gzip.compress(data)[:5000])["x"]


def test_a_huge_member_waits_on_disk_until_it_is_discarded(tmp_path, monkeypatch):
    monkeypatch.setattr("filingmill_builder.inputs.input.IN_MEMORY", 10_000)
    (tmp_path / "x").write_bytes(tarred(NOISE))
    for member in inputs_in(next(find_files(tmp_path / "x")), str(tmp_path / "spool")):
        assert os.listdir(tmp_path / "spool") == [os.path.basename(member.store)]
        with member.open() as body:
            assert body.read() == NOISE[member.name[2:]]
        member.discard()
    assert os.listdir(tmp_path / "spool") == []


@pytest.mark.parametrize(
    "pack",
    [
        gzip.compress,
        lambda data: zipped({"a": data}),
        lambda data: tarred({"a": data}),
        lambda data: tarred({str(at): data[:50_000] for at in range(160)}),
        lambda data: gzip.compress(gzip.compress(data)),
    ],
)
def test_expansion_past_the_limit_is_refused(tmp_path, monkeypatch, pack):
    monkeypatch.setattr(limits, "FREE_EXPANSION", 10_000)
    monkeypatch.setattr("filingmill_builder.inputs.input.IN_MEMORY", 100_000)
    assert "times its size" in of_file(tmp_path, pack(bytes(8_000_000)))["x"]


def test_nesting_past_the_limit_is_refused(tmp_path):
    data = b"text"
    for _ in range(limits.NESTING + 1):
        data = zipped({"a": data})
    assert "more than 4 archives" in of_file(tmp_path, data)["x/a/a/a/a"]


def test_a_locked_member_says_so(tmp_path):
    with zipfile.ZipFile(tmp_path / "x", "w") as archive:
        archive.writestr("a", "1")
        archive.infolist()[0].flag_bits |= 1
    assert contents(tmp_path / "x") == {"x/a": "is locked with a password"}


def test_urls(tmp_path):
    root = f"memory://{tmp_path.name}"
    files = {"b/c.gz": gzip.compress(b"C"), "a.htm": b"A", "d.tgz": tarred({"e": b"E"})}
    for name, data in files.items():
        fsspec.filesystem("memory").pipe(f"{root}/{name}", data)
    assert contents(root) == {"a.htm": b"A", "b/c.gz": b"C", "d.tgz/e": b"E"}
    assert contents(f"{root}/a.htm") == {"a.htm": b"A"}
