import pytest

from filingmill_bench_core.intervals import Interval, bootstrap, compare, mean_by_repeat
from filingmill_bench_core.leaderboard import Point, Scatter
from filingmill_bench_core.records import read_lines
from filingmill_builder.base.errors import SetupError


def test_the_interval_of_a_coin_is_the_textbook_one():
    interval = bootstrap([0.0, 1.0] * 50)
    assert interval == bootstrap([0.0, 1.0] * 50)
    assert (interval.low, interval.mean, interval.high) == pytest.approx((0.4, 0.5, 0.6), abs=0.015)


def test_values_of_one_cluster_count_as_one_draw():
    values = [0.0] * 50 + [1.0] * 50
    interval = bootstrap(values, [number // 25 for number in range(100)])
    assert (interval.low, interval.high) == (0, 1)


def test_one_value_and_none():
    assert bootstrap([0.25]).percent() == "25.0% (25.0 to 25.0)"
    assert bootstrap([]) == Interval(0, 0, 0)


@pytest.mark.parametrize("cost", [0, 0.003, 0.5, 1, 24.58, 60, 3_000_000])
def test_a_few_ticks_reach_past_every_point(cost):
    ticks = Scatter("seconds", "F1", [Point("a", cost, Interval(1, 1, 1))]).ticks
    assert ticks[0] == 0
    assert ticks[-1] > cost
    assert 3 <= len(ticks) <= 8


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_json_lines_as_people_save_them(tmp_path, encoding, end):
    path = tmp_path / "a.jsonl"
    path.write_bytes(end.join(['{"a": "€\u2028"}', "", '{"a": 2}']).encode(encoding))
    assert [record["a"] for _, record in read_lines(path)] == ["€\u2028", 2]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b'{}\n{"a"', "line 2: is not JSON"),
        (b"[1]", "line 1: is not a JSON object"),
    ],
)
def test_bad_json_lines_name_the_place(tmp_path, data, message):
    (tmp_path / "a.jsonl").write_bytes(data)
    with pytest.raises(SetupError, match=message):
        list(read_lines(tmp_path / "a.jsonl"))


@pytest.mark.parametrize(
    "data",
    [
        '[\n {\n  "a": "£5 — net"\n },\n {"a": 2}\n]'.encode(),
        '{\n "a": "£5 — net"\n}\n{\n "a": 2\n}'.encode(),
        '{"a": "£5 — net"}\n{"a": 2}'.encode("cp1252"),
        '\ufeff{"a": "£5 — net"}\n\ufeff{"a": 2}'.encode(),
    ],
    ids=["array", "indented", "windows", "two files joined"],
)
def test_records_in_other_shapes(tmp_path, data):
    (tmp_path / "a.json").write_bytes(data)
    assert [record["a"] for _, record in read_lines(tmp_path / "a.json")] == ["£5 — net", 2]


def test_pairing_tells_apart_runs_whose_intervals_overlap():
    worse = {str(task): task / 40 for task in range(30)}
    better = {task: score + 0.02 for task, score in worse.items()} | {"unshared": 0.0}
    assert bootstrap([*better.values()]).low < bootstrap([*worse.values()]).mean

    comparison = compare(("a", worse), ("b", better))
    assert comparison.summary() == (
        "a less b: -2.0 (-2.0 to -2.0) points; higher on 0 and lower on 30 of 30: b is better"
    )
    assert not compare(("a", worse), ("a", worse)).is_clear
    assert not compare(("a", {"1": 1.0}), ("b", {"1": 0.0})).is_clear


def test_repeats_are_compared_on_the_tasks_that_all_have():
    assert mean_by_repeat([{"a": 1.0, "b": 0.0}, {"a": 0.5}]) == [1.0, 0.5]


def test_a_reply_does_not_choose_the_encoding_of_its_file(tmp_path):
    reply = "<html><meta charset='euc-kr'>—€"
    (tmp_path / "a.jsonl").write_text(f'{{"output": "{reply}"}}', "utf-8")
    assert [record for _, record in read_lines(tmp_path / "a.jsonl")] == [{"output": reply}]
