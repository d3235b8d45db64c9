"""Turns, tallies, lanes and random bits, against NumPy and SciPy."""

import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.stats import chisquare
from support import large_planted

from nx_competition import CompetitionGraph, lanes
from nx_competition.runtime import U, aligned_zeros, scramble
from nx_competition.search.constants import TURNS
from nx_competition.search.prepare import prepare
from nx_competition.search.tally import MOST_DIRECT, SMALLEST, add_heard, new_tally, take
from nx_competition.search.turns import deal, plan_turns, room_for


@numba.njit(boundscheck=True)
def dealt(turns, turn, part, shuffle, awake, out):
    return out[: deal(turns, turn, part, shuffle, awake, out)].copy()


def sweep(turns, awake, shuffle=0):
    """Return the nodes of each turn."""
    room = room_for(turns)
    return [
        np.concatenate([dealt(turns, turn, p, shuffle, awake, room[p]) for p in range(turns.parts)])
        for turn in range(turns.count)
    ]


@pytest.mark.parametrize("in_runs", [False, True])
@pytest.mark.parametrize(("n", "degree"), [(2, 2), (15, 4), (17, 4), (301, 200), (5003, 16)])
def test_a_sweep_deals_each_node_that_is_awake_once(n, degree, in_runs):
    net = prepare(CompetitionGraph(large_planted(n, n, 1, degree=degree)[0]))
    turns = plan_turns(net, 5, in_runs)
    assert turns.count >= min(TURNS, n)
    for awake in np.ones(n, np.uint8), np.random.default_rng(0).integers(2, size=n, dtype=np.uint8):
        np.testing.assert_array_equal(
            np.sort(np.concatenate(sweep(turns, awake))), awake.nonzero()[0]
        )


def test_turns_are_even_and_two_sweeps_deal_independently():
    net = prepare(CompetitionGraph(large_planted(8192, 64, 1)[0]))
    turns, places = plan_turns(net, 5), np.empty((2, 8192), int)
    for shuffle in range(2):
        for turn, nodes in enumerate(sweep(turns, np.ones(8192, np.uint8), shuffle)):
            assert len(nodes) == 8192 // turns.count
            places[shuffle, nodes] = turn
    assert np.mean(places[0] == places[1]) == pytest.approx(1 / turns.count, rel=0.4)


@numba.njit(boundscheck=True)
def tallied(tally, classes, amounts):
    """Add the amounts in two batches, and take out all sums."""
    used, half = U(0), len(classes) // 2
    for first, last in (0, half), (half, len(classes)):
        for t in range(first, last):
            tally.heard[t - first], tally.amounts[t - first] = classes[t], amounts[t]
        used = add_heard(tally, U(last - first), used, U(len(classes)))
    return [take(tally, entry) for entry in range(used)]


def check_tally(classes, amounts, count, cancelling=False):
    tally = new_tally(len(classes), count, cancelling)
    distinct, position = np.unique(classes, return_inverse=True)
    expected = list(zip(distinct, np.bincount(position, amounts), strict=True))
    for _ in range(2):  # Taking the sums must leave the table ready for the next node.
        assert sorted(tallied(tally, np.uint32(classes), np.float32(amounts))) == expected


@given(st.lists(st.tuples(st.integers(0, 30), st.integers(1, 9)), min_size=1))
def test_a_direct_tally_adds_up_as_bincount_does(heard):
    check_tally(*np.transpose(heard), 31)


@given(st.lists(st.tuples(st.integers(0, 30), st.integers(-2, 2)), min_size=1))
def test_a_hashed_tally_keeps_apart_classes_that_collide_or_cancel(heard):
    classes, amounts = np.transpose(heard)
    check_tally(classes * SMALLEST, amounts, 31 * SMALLEST, cancelling=True)


@pytest.mark.parametrize("entries", [SMALLEST // 4, SMALLEST // 4 + 1, 4 * SMALLEST])
def test_a_hashed_tally_holds_a_long_row(entries):
    classes = np.random.default_rng(0).integers(2**31, size=entries)
    check_tally(classes, np.ones(entries), MOST_DIRECT + 1)


@numba.njit
def arithmetic(a, b, out):
    x, y, width = lanes.load(a, 1), lanes.load(b, 0), len(b)
    for row, value in enumerate((x + y, 2 - x, x * y, x / y, lanes.maximum(x, y), x * b[0])):
        lanes.store(out, row * width, value)
    return lanes.total(x), lanes.highest(x), lanes.total(lanes.repeat(b[0]))


@pytest.mark.parametrize(("dtype", "width"), [(np.float32, 8), (np.float64, 4)])
@given(data=st.data())
def test_lanes_do_numpy_s_arithmetic_at_any_offset(dtype, width, data):
    a = data.draw(arrays(dtype, width + 1, elements=st.floats(-100, 100, width=16)))
    b = data.draw(arrays(dtype, width, elements=st.floats(0.5, 100, width=32)))
    x, out = a[1:], np.zeros((7, width), dtype)
    total, highest, repeated = arithmetic(a, b, out)
    expected = [x + b, 2 - x, x * b, x / b, np.maximum(x, b), x * b[0], 0 * x]
    np.testing.assert_array_equal(out, expected)
    assert total == pytest.approx(x.sum(), abs=1e-3)
    assert (highest, repeated) == (x.max(), width * b[0])


@numba.njit
def logs_and_exps(x):
    logs, exps = np.empty_like(x), np.empty_like(x)
    for start in range(0, len(x), 8):
        lanes.store(logs, start, lanes.log(lanes.load(x, start)))
        lanes.store(exps, start, lanes.exp(0 - lanes.load(x, start)))
    return logs, exps


def test_log_and_exp_are_right_to_five_places_over_their_whole_range():
    x = np.r_[np.geomspace(1e-37, 1e38, 8000), np.linspace(0.01, 45, 8000)].astype(np.float32)
    logs, exps = logs_and_exps(x)
    np.testing.assert_allclose(logs, np.log(x, dtype=float), rtol=2e-7, atol=1e-6)
    np.testing.assert_allclose(exps, np.exp(-np.minimum(x, 40, dtype=float)), rtol=1e-5)


@numba.njit
def chosen_shorts(a, b, shorts):
    value = lanes.where_equal(lanes.load(a, 0), lanes.load(b, 0), lanes.load(shorts, 0), 7.9)
    lanes.store(shorts, 8, value)


def test_lanes_compare_bits_and_convert_shorts():
    # As floats, 1 and 2 are subnormal, 0 and 2^31 are equal, and 2^32 - 1 is not a number.
    a = np.array([1, 1, 0, 0, 2**32 - 1, 5, 6, 7], np.uint32)
    b = np.array([1, 2, 0, 2**31, 2**32 - 1, 5, 6, 8], np.uint32)
    shorts = np.r_[65535, 1, 0, 3, 32768, 32767, 9, 9, [0] * 9].astype(np.uint16)
    chosen_shorts(a.view(np.float32), b.view(np.float32), shorts)
    np.testing.assert_array_equal(shorts[8:], [*np.where(a == b, shorts[:8], 7), 0])


@numba.njit
def random_bits(seed, count):
    return np.array([scramble(seed, number) for number in range(count)])


def test_random_bits_are_those_of_splitmix64():
    published = [6457827717110365317, 3203168211198807973, 9817491932198370423]
    # SplitMix64 ends with one more shift, which reaches only the lowest of our bits.
    assert (random_bits(1234567, 4)[1:] // 2).tolist() == [value >> 33 for value in published]


def test_the_bits_of_neighboring_seeds_are_uniform_and_independent():
    first, second = (random_bits(seed, 20_000).astype(np.int64) >> 28 for seed in (0, 1))
    assert chisquare(np.bincount(16 * first + second, minlength=256)).pvalue > 0.001


@pytest.mark.parametrize("shape", [(1,), (7, 16), (1000, 3)])
def test_aligned_zeros_begin_on_a_cache_line(shape):
    zeros = aligned_zeros(shape, np.float32)
    assert zeros.ctypes.data % 64 == 0
    np.testing.assert_array_equal(zeros, np.zeros(shape, np.float32), strict=True)
