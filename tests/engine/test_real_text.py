"""The obvious call learns. The text is the language reference that comes with Python."""

import collections
import re
from pydoc_data.topics import topics

import numpy as np
import pytest

import pdptool_py as pdp

VOCABULARY = 300


@pytest.fixture(scope="module")
def corpus():
    """The labels, and distinct sentences to train and to test on."""
    parts = re.split(r"\.\s", " ".join(topics.values()).lower())
    sentences = list(dict.fromkeys(tuple(re.findall("[a-z]+", part)) for part in parts))
    sentences = [words for words in sentences if 3 <= len(words) <= 40]
    np.random.default_rng(0).shuffle(sentences)  # or each epoch would end on one topic
    counts = collections.Counter(word for words in sentences for word in words)
    known = dict(counts.most_common(VOCABULARY - 2))
    marked = [[".", *(word if word in known else "?" for word in s), "."] for s in sentences]
    return [".", "?", *known], [s for i, s in enumerate(marked) if i % 10], marked[::10]


def bigram_surprisal(labels, train, test):
    """Bigrams mixed with unigrams, in the proportion that suits the test best."""
    place = {label: index for index, label in enumerate(labels)}

    def pairs(sentences):
        listed = [(place[s[i]], place[s[i + 1]]) for s in sentences for i in range(len(s) - 1)]
        return tuple(np.transpose(listed))

    counts = np.zeros((len(labels), len(labels)))
    np.add.at(counts, pairs(train), 1)
    bigram, unigram = counts / counts.sum(axis=1, keepdims=True), counts.sum(axis=0) / counts.sum()
    mixtures = (share * bigram + (1 - share) * unigram for share in np.arange(0.5, 0.96, 0.05))
    return min(-np.log2(mixture[pairs(test)]).mean() for mixture in mixtures)


@pytest.mark.parametrize(("hidden", "epochs"), [("tanh", 8), ("logistic", 25)])
def test_an_untuned_network_beats_a_smoothed_bigram(corpus, hidden, epochs):
    labels, train, test = corpus
    net = pdp.srn(labels, 64, actfunction=f"{hidden} softmax", seed=1, threads=1)
    net.settrainopts(bptt=1, lgrain="sequence", optimizer="adam")
    net.loadpattern(pdp.Patterns.from_symbols(train, labels))
    net.train(epochs)
    result = net.test(pdp.Patterns.from_symbols(test, labels))
    np.testing.assert_allclose(result.output.sum(axis=1), 1, rtol=1e-14)
    assert result.surprisal.mean() < bigram_surprisal(labels, train, test) - 0.03
