import numpy as np
import pytest

import pdptool_py as pdp
from pdptool_py.studies import microworld
from pdptool_py.studies.microworld import conditions, networks, study
from pdptool_py.studies.microworld.world import BIG, OBJECTS, RED, SLOTS, Reading, Thing, read_scene


@pytest.fixture(scope="module")
def speaker():
    return microworld.trained()


def test_the_corpus_has_allens_size_and_nothing_held_out_is_trained_on(speaker):
    world = speaker.world
    training, held_out = (
        {(q.words, q.scene) for q in part}
        for part in (world.training, world.transfer + world.large)
    )
    assert len(training) + len(world.transfer) == 3242 and len(held_out) == 525
    assert training.isdisjoint(held_out)
    assert (len(world.words), len(world.answers)) == (31, 14)


def test_features_have_the_proportions_of_table_1(speaker):
    things = [thing for q in speaker.world.training for thing in q.scene if thing]
    for name, red, big in zip(OBJECTS, RED, BIG, strict=True):
        own = [(each.color == "red", each.size == "big") for each in things if each.object == name]
        np.testing.assert_allclose(np.mean(own, axis=0), [red, big], atol=0.07)


def test_the_corpus_follows_allens_sentence_on_second_objects_and_his_count(speaker):
    questions = set(speaker.world.training + speaker.world.transfer)
    assert 25 < sum(map(study.is_car_red, questions)) < 57  # he had 41
    for words, scene, _ in questions:
        if words[:2] == ("what", "color"):
            assert len({thing.color for thing in scene if thing}) == 1


def true_answer(words, scene):
    seen = {thing.object: (thing, slot) for slot, thing in enumerate(scene) if thing}
    named = [word for word in words if word in OBJECTS]

    def has(name, claim):
        thing, slot = seen[name]
        if claim in ("over", "under"):
            return name != named[-1] and (slot < seen[named[-1]][1]) == (claim == "over")
        return claim in (*thing, thing.kind, SLOTS[slot])

    claim = next((word for word in words if word in ("over", "under")), words[-1])
    if words[0] == "repeat":
        return words[1]
    if words[0] == "which":
        (only,) = [name for name in seen if has(name, claim)]
        return only
    subject = named[0] if len(seen) == 2 else next(iter(seen))
    if words[0] in ("is", "do"):
        return "yes" if has(subject, claim) else "no"
    field = next((word for word in words if word in ("color", "size", "kind")), "object")
    return getattr(seen[subject][0], field)


def test_every_answer_is_true_of_its_scene():
    world = microworld.World(2, Reading(kinds=True, second_agrees=False, adjacent=True))
    for words, scene, answer in world.training + world.large:
        assert true_answer(words, scene) == answer, (words, scene)


def test_only_the_last_word_has_a_target(speaker):
    patterns = speaker.world.patterns(speaker.world.transfer)
    assert np.flatnonzero(patterns.has_target).tolist() == (patterns.starts[1:] - 1).tolist()


def test_the_architectures_have_allens_pools():
    def sizes(name):
        return {pool.name: pool.nunits for pool in networks.network(name, 1).pool[1:]}

    plain = {"scene": 15, "word": 6, "state": 50, "hidden": 50, "answer": 5}
    assert sizes("NNN") == plain
    assert sizes("PVS") == plain | {"scene_hidden": 15, "word_hidden": 6, "state_hidden": 50}
    assert sizes("output feedback 100") == plain | {"state": 5, "hidden": 100}
    assert sizes("verbal state")["state"] == 20


def test_every_condition_runs():
    found = conditions.subject(1, study.CONDITIONS, 0, "double")
    assert all(each.percent_wrong > 50 for each in found.values())


def test_a_trained_network_answers_in_words(speaker):
    assert speaker.ask("Repeat dog.") == "dog"
    for size in ("big", "small"):
        assert speaker.ask("What size is the car?", f"-, a {size} red car") == size


def test_a_scene_is_read_from_top_to_bottom():
    assert read_scene("Red big car, , the small blue dog,") == (
        Thing("car", "red", "big"),
        None,
        Thing("dog", "blue", "small"),
    )


@pytest.mark.parametrize(
    ("question", "scene", "message"),
    [
        ("what colour is the car", "", "Did you mean 'color'"),
        ("?", "", "Ask a question"),
        ("what do you see", "big red kar", "Did you mean 'car'"),
        ("what do you see", "red car", "a size, a color and an object"),
        ("what do you see", "-, -, -, big red car", "three slots"),
    ],
)
def test_mistakes_are_explained(speaker, question, scene, message):
    with pytest.raises(pdp.PatternError, match=message):
        speaker.ask(question, scene)
