"""Sentences from a trained network, under the hard rules on words and length."""

from collections.abc import Sequence
from typing import NamedTuple

from torch import Tensor

from cutline.options.decoding import DecodingSettings
from cutline.search.decoding import Hypothesis, NextWords
from cutline.search.rules import Rules
from cutline.search.steering import Steering
from cutline.training.network import Network
from cutline.training.vocabulary import (
    END,
    MARKS,
    PAD,
    START,
    UNKNOWN,
    Vocabulary,
    join_words,
    split_words,
)


class Written(NamedTuple):
    words: list[str]
    found: Hypothesis

    @property
    def text(self) -> str:
        return join_words(self.words)


class Writer:
    """A required word that the network never learned is written where its unknown word fits."""

    def __init__(self, network: Network, vocabulary: Vocabulary, rules: Rules) -> None:
        self.network = network
        self.steering = Steering(
            vocabulary.words,
            rules,
            end=END,
            room=network.shape.max_length - 2,
            twin=lambda word: vocabulary.ids.get("".join(split_words(word)), UNKNOWN),
            unusable=(PAD, START, UNKNOWN),
            marks=[vocabulary.ids[mark] for mark in MARKS if mark in vocabulary.ids],
            device=network.mean.device,
        )

    def __call__(
        self,
        features: Tensor,
        settings: DecodingSettings,
        n: int = 1,
        seeds: Sequence[int] | None = None,
    ) -> list[list[Written]]:
        """Up to `n` different sentences for each image, best first."""
        words, twins = self.steering.words, self.steering.twins

        def model(times: int) -> NextWords:
            step = self.network.next_words(features.repeat_interleave(times, 0))
            return lambda prefixes: step(prefixes._replace(tokens=twins[prefixes.tokens]))

        return [
            [Written([words[token] for token in each.tokens], each) for each in ranked]
            for ranked in self.steering(model, len(features), settings, n, seeds)
        ]
