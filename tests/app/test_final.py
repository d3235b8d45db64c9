"""Final communities, and the truth of what is said about them."""

import numpy as np
import pytest

from nx_competition import simulate_edge_domination
from nx_competition.app.final import describe_changes, finish
from nx_competition.app.graphs import built_in
from nx_competition.app.matching import renumber_like


def labels(text):
    return np.array([-1 if letter == "." else ord(letter) - ord("A") for letter in text])


@pytest.mark.parametrize(
    ("territories", "communities", "expected"),
    [
        ("AAAABBBB", "AAAABBBB", ["Nothing changed: the territories are the communities."]),
        ("AABBCCDD", "AAAAAADD", ["Territories A, B and C were merged into A."]),
        ("AAAABBBB", "AAABBBBB", ["1 node changed sides."]),
        ("AAA..BBB", "AAAABBBB", ["2 nodes that nobody owned got a community."]),
        ("AAAAABBB", "AAAACBBB", ["Territory A was split into A and C."]),
        ("AAAAAAAA", "AABBCCDD", ["Territory A was split into A, B, C and D.", "Only 25%"]),
        ("AA....BB", "AAAABBBB", ["4 nodes that nobody owned got a community.", "Only 50%"]),
    ],
)
def test_changes_are_described_by_comparing_labels(territories, communities, expected):
    sentences = describe_changes(labels(territories), labels(communities))
    assert [sentence.split(" of the nodes")[0] for sentence in sentences] == expected


def test_no_communities_are_made_until_the_contest_has_reached_half_the_nodes():
    communities, (reason,) = finish(built_in("karate"), labels("A" + "." * 32 + "B"), 0)
    assert communities is None
    assert "reached 2 of 34 nodes" in reason


def test_the_true_number_is_not_told_when_the_contest_found_fewer():
    sentences = finish(built_in("girvan-newman"), np.zeros(128, int), 0).sentences
    assert sentences[0] == "The library chose the number of communities."


def test_territories_are_merged_into_the_two_moons_and_keep_their_letters():
    moons = built_in("moons")
    territories = simulate_edge_domination(moons.graph, 6, seed=0).labels
    communities, sentences = finish(moons, territories, 0)
    assert moons.truth.accuracy(communities) > 0.95
    assert "told the true number of groups, 2" in sentences[0]
    assert "were merged into" in sentences[1]
    for label in set(communities):
        assert np.bincount(territories[communities == label]).argmax() == label


def test_a_group_without_a_match_takes_a_letter_that_is_not_in_use():
    renumbered = renumber_like(labels("CCCAAAB.D"), labels("AAABBBBC."))
    np.testing.assert_array_equal(renumbered, labels("AAABBBD.E"))
