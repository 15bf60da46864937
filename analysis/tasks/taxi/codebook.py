"""What a data set of Taxi lessons says of itself and of its columns."""

from analysis.dataset.wording import Wording

WORDING = Wording(
    about="Participants drove a taxi, to show a simulated learner when its actions work.",
    citation=(
        "Walsh and Goschin (2012). Dynamic teaching in sequential decision making environments. "
        "Proceedings of UAI 2012."
    ),
    trial="action that a participant tried",
    meanings={
        "success": "The learner came to predict the taught actions in every reachable situation.",
        "steps": "Steps taken: the step limit, if the lesson did not succeed.",
    },
    unused=("score",),
)
