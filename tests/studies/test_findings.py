"""The findings that the gallery says hold, on each study's first seeds, in both precisions."""

import csv

import numpy as np
import pytest
from joblib import parallel_config

from pdptool_py.studies import clauses, embedded_reber, english, run_study


@pytest.fixture(params=["double", "single"])
def study(tmp_path, request):
    def run(name, seeds, **settings):
        with parallel_config("sequential"):
            report = run_study(name, seeds, precision=request.param, **settings)
        if request.param == "single":
            return report
        for path in report.save_tables(tmp_path):
            assert len(list(csv.reader(path.read_text().splitlines()))) > 1
        pictures = report.save_figures(tmp_path)
        assert pictures and all(path.read_bytes().startswith(b"\x89PNG") for path in pictures)
        return report

    return run


def test_gsm_learns_the_orders_in_turn(study):
    report = study("gsm", 4)
    for epoch, order in {10: 0, 150: 1, 1000: 2}.items():
        assert np.median(report[f"Order nearest the outputs at epoch {epoch}"]) == order
    ends = [float(cell.split()[0]) for cell in report.tables["after-v"]["e"]]
    assert max(ends[:3]) < 0.2 and ends[3] > 0.8


def test_reber(study):
    report = study("reber", 2, tries=64)
    assert report["3 hidden, best of 64: % right, 20,000 grammatical strings"].max() > 90
    assert report["15 hidden: no error at all"].any()
    assert report["15 hidden: the automaton is the grammar"].any()
    assert report["15 hidden: % of states nearest their own node"].mean() > 95
    shorter, longer = (report[f"21 strings: p after {s}"].mean() for s in ("tssxxv", "tsssxxv"))
    assert shorter > longer + 0.1


def test_the_first_letter_is_carried_only_when_it_matters(study):
    report = study("embedded-reber", 4, biases=[0.5, 0.7])
    assert report["% right over held-out ones, no bias"].mean() < 55
    assert report["% right over held-out ones, bias 0.7"].mean() > 60
    corpus = embedded_reber.corpus(0.7)
    letters = "".join(np.array(corpus.labels)[corpus.symbols.inputs])
    trained = {string[1:-1] for string in letters.split("b")}
    assert "txs" in trained and trained.isdisjoint(embedded_reber.HELD_OUT)


def test_temporal_xor(study):
    report = study("temporal-xor", 4)
    assert report["RMS error, third bit"].mean() < 0.45 < report["RMS error, first bit"].min()


def test_badiiguuu(study):
    report = study("badiiguuu", 2)
    assert report["RMS error on vowels"].max() < 0.1 < 0.2 < report["RMS error on consonants"].min()


def test_letters(study):
    report = study("letters", 2)
    first, second, third = (report[f"RMS error, letter {n} of a word"] for n in (1, 2, 3))
    assert (first > second).all() and (second > third).all()


def test_sentences(study):
    report = study("sentences", 2, methods=["as published"])
    assert report["Cosine with the probabilities"].min() > 0.9
    for kind in ("nouns", "verbs", "animate nouns", "inanimate nouns"):
        assert report[f"A branch of just the {kind}"].any()


def test_clauses(study):
    report = study("clauses", 1)
    methods = dict(zip(*report.tables["methods"].values(), strict=True))
    assert float(methods["% agreement, subject relatives, depth 2"]) > 70
    assert report["% agreement, no clause"].min() == 100
    assert report["% agreement, object relatives, depth 1"].mean() > 70
    bits = "Bits of surprisal at the main verb"
    assert report[f"{bits}, wrong agreement"].mean() > report[f"{bits}, object relative"].mean()


@pytest.mark.parametrize("kind", clauses.KINDS)
def test_the_probes_of_agreement_are_grammatical_and_balanced(kind):
    starts = clauses.openings(kind, 3)
    assert np.mean([english.is_plural(words[1]) for words in starts]) == 0.5
    for words in starts:
        assert english.grammar().accepts([*words, english.agreeing("walk", words[1]), "."])


def test_starting_small_does_not_help(study):
    report = study("starting-small", 1, languages=["with semantics"], variants=[])
    for regime in ("staged input", "limited memory"):
        assert not report[f"With semantics, {regime}: beats starting complex"].any()
    assert report["With semantics, complex from the start: bits lost per word"].max() < 0.25


def test_microworld(study):
    names = ["output feedback", "NNN", "PVS", "no microworld", "'is the car red' never trained"]
    report = study("microworld", 1, conditions=names)
    feedback, nnn, pvs, blind, _ = (report[f"% of held-out answers wrong: {n}"] for n in names)
    assert nnn < feedback and pvs < blind
    assert list(report.tables["transfer"]["Allen's words"]) == [12, 9, 2]


def test_counting_presentations_in_words_is_the_reading_that_matters_most(study):
    report = study("microworld-readings", 1, presentations=15_000)
    grid = report.tables["grid"]
    in_words = grid["the 200,000 presentations are words"]
    assert (
        len(in_words) == 32 and grid["% wrong"][in_words].mean() > grid["% wrong"][~in_words].mean()
    )


def test_concepts_part_from_broad_to_fine(study):
    assert study("rumelhart", 2)["They part in that order"].all()
