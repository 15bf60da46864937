"""What a data set of routes says of itself and of its columns."""

from analysis.dataset.wording import Wording

WORDING = Wording(
    about="Participants crossed a meadow, to earn points or also to show which colours are safe.",
    citation=(
        "Ho, Littman, MacGlashan, Cushman and Austerweil (2016). Showing versus doing: Teaching by "
        "demonstration. Advances in Neural Information Processing Systems 29."
    ),
    trial="move in the meadow",
    meanings={
        "success": "The walker reached the goal within the step limit.",
        "score": "The points that a bonus pays for: the walker's own, and any for a partner.",
    },
)
