from itertools import permutations

import pytest

import phonolearn
from phonolearn.learners.one_update import one_update


def by_name(update):
    return {option.name: option for choice in update.choices for option in choice}


def test_match_rates_are_those_of_the_rankings_with_each_option():
    dataset = phonolearn.example("variation")
    word = next(o for o in dataset.observations if o.overt == "mis")
    options = by_name(one_update(dataset, word, samples=4_000, seed=1))
    # Each candidate violates one constraint, and [mis] wins when that one, Max, is lowest.
    assert len(options) == 6
    assert options["Max ≫ Dep"].matches == options["Max ≫ *Complex"].matches == 0
    for higher, lower in permutations(["Dep", "*Complex"]):
        # The first pair with Max goes against it half the time, and so does the second,
        # unless transitivity has settled it: (1/2 + 1/4) / 2.
        assert options[f"{higher} ≫ {lower}"].matches / 4_000 == pytest.approx(3 / 8, abs=0.031)


@pytest.mark.parametrize("name", ["stress", "final-devoicing", "counterbleeding"])
def test_the_shown_numbers_give_the_reward_and_the_update(name):
    dataset = phonolearn.example(name)
    first = one_update(dataset, dataset.observations[0], seed=1)
    second = one_update(dataset, dataset.observations[-1], grammar=first.grammar, rate=0.1, seed=2)
    for choice in second.choices:
        support = [(option.matches + 0.0001) * option.old for option in choice]
        for option, share in zip(choice, support, strict=True):
            assert option.reward == pytest.approx(share / sum(support))
            assert option.new == pytest.approx(0.9 * option.old + 0.1 * option.reward)
    before, after = by_name(first), by_name(second)
    assert all(after[name].old == before[name].new for name in before.keys() & after.keys())
    changes = [abs(choice[0].new - choice[0].old) for choice in second.choices]
    assert changes[0] == pytest.approx(max(changes))


def test_a_word_bears_only_on_its_own_morphemes():
    dataset = phonolearn.example("final-devoicing")
    word = next(o for o in dataset.observations if o.input == "river+PL")
    lexical = {
        name: o for name, o in by_name(one_update(dataset, word, seed=1)).items() if "=" in name
    }
    assert set(lexical) == {"river[1] = g", "river[1] = k"}
    assert lexical["river[1] = g"].new > 0.6


def test_a_rate_above_one_is_refused():
    dataset = phonolearn.example("variation")
    with pytest.raises(phonolearn.InputError, match="at most 1"):
        one_update(dataset, dataset.observations[0], rate=2)
