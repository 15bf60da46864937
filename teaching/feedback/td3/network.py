"""Small neural networks in numpy, with their gradients and Adam: all that TD3 needs."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float32]


class Network:
    """`copies` independent networks of one shape, with ReLU between layers, run side by side."""

    def __init__(self, sizes: Sequence[int], copies: int, rng: np.random.Generator) -> None:
        # One flat array holds every layer, so that Adam and target updates are a few calls.
        shapes = [
            ((copies, rows, width), 1 / math.sqrt(fan_in))
            for fan_in, width in pairwise(sizes)
            for rows in (fan_in, 1)
        ]
        drawn = [rng.uniform(-bound, bound, math.prod(shape)) for shape, bound in shapes]
        self.parameters: Array = np.concatenate(drawn, dtype=np.float32)
        self.gradient = np.zeros_like(self.parameters)
        ends = np.cumsum([len(part) for part in drawn])[:-1]

        def layers(flat: Array) -> list[tuple[Array, Array]]:
            pieces = zip(np.split(flat, ends), shapes, strict=True)
            parts = [piece.reshape(shape) for piece, (shape, _) in pieces]
            return list(zip(parts[::2], parts[1::2], strict=True))

        self._layers, self._slopes = layers(self.parameters), layers(self.gradient)
        self._inputs: list[Array] = []

    def __call__(self, batch: Array) -> Array:
        """Each copy's outputs for each row of the batch."""
        self._inputs = []
        for weights, biases in self._layers:
            if self._inputs:
                np.maximum(batch, 0, out=batch)
            self._inputs.append(batch)
            batch = batch @ weights
            batch += biases
        return batch

    def backward(self, slope: Array) -> Array:
        """Given a loss's slope in the last outputs, fill `gradient`. Gives it in the inputs."""
        for layer in reversed(range(len(self._layers))):
            inputs, (by_weight, by_bias) = self._inputs[layer], self._slopes[layer]
            np.matmul(inputs.mT, slope, out=by_weight)
            slope.sum(axis=1, keepdims=True, out=by_bias)
            slope = slope @ self._layers[layer][0].mT
            if layer:
                slope *= inputs > 0
        return slope

    def follow(self, leader: "Network", rate: float) -> None:
        self.parameters += rate * (leader.parameters - self.parameters)


class Adam:
    """Kingma and Ba's optimiser, with their decay rates."""

    def __init__(self, network: Network, rate: float) -> None:
        self.network, self.rate, self.steps = network, rate, 0
        self._mean, self._square = np.zeros((2, len(network.parameters)), np.float32)

    def step(self) -> None:
        gradient = self.network.gradient
        self.steps += 1
        self._mean += 0.1 * (gradient - self._mean)
        self._square += 0.001 * (gradient * gradient - self._square)
        spread = np.sqrt(self._square / (1 - 0.999**self.steps)) + 1e-8
        self.network.parameters -= self.rate / (1 - 0.9**self.steps) * self._mean / spread
