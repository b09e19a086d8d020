"""Sentences from a trained network, under the hard rules on words and length."""

from collections.abc import Sequence
from typing import NamedTuple

from torch import Tensor

from cutline.options.decoding import DecodingSettings
from cutline.search.decoding import Hypothesis, NextWords, Prediction, Prefixes
from cutline.search.rules import OPEN_ENDED, Rules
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

    def __init__(
        self, network: Network, vocabulary: Vocabulary, rules: Rules, echo_cost: float = 0.0
    ) -> None:
        """`echo_cost` comes off the log-probability of a content word that was written already."""
        self.network = network
        costs = [0.0 if word in OPEN_ENDED else echo_cost for word in vocabulary.words]
        self._echo_costs = network.mean.new_tensor(costs) if echo_cost else None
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

            def predict(prefixes: Prefixes) -> Prediction:
                tokens = twins[prefixes.tokens]
                prediction = step(prefixes._replace(tokens=tokens))
                if self._echo_costs is None:
                    return prediction
                scores = prediction.logits.log_softmax(-1)
                scores.scatter_(1, tokens, scores.gather(1, tokens) - self._echo_costs[tokens])
                return Prediction(scores, prediction.attention, normalised=True)

            return predict

        return [
            [Written([words[token] for token in each.tokens], each) for each in ranked]
            for ranked in self.steering(model, len(features), settings, n, seeds)
        ]
