"""A docstring."""
from __future__ import annotations
import sys
W = [1.0, 2.5, -4.0]  # tune -10..10
GRID = (  # tune +-5
    (1, 2),
    (3, -4),
)
VALUE = {"wood": 2.0, 'stone': 3.5, 7: 0.5}  # tune x0.5..x2
low, high = 2, 9  # tune 0..5 | 5..20
PAIR = 1.5, 2.5  # tune
class Bot:
    DECAY = 0.75  # tune 0..1
    def evaluate(self, walls, bias=0.125):  # tune 0..1
        score = 3 ** walls + W[0] * walls-1  # tune -5..5
        return-2 * score + bias  # tune -4..4
print(W[2], GRID[1][1], VALUE["stone"], VALUE[7], low, high, PAIR, Bot.DECAY, Bot().evaluate(2), end="")
