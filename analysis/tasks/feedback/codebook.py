"""What a data set of dogs says of itself and of its columns."""

from analysis.dataset.wording import Wording

WORDING = Wording(
    about="Participants taught simulated dogs by reward and punishment.",
    citation=(
        "Chuang, Zhang, Ma, Ho, Austerweil and Zhu (2021). Using machine teaching to investigate "
        "human assumptions when teaching reinforcement learners. Proceedings of CogSci 2021."
    ),
    trial="move by a dog, with the feedback that answered it",
    names={"idle_steps": "do_nothing_steps", "distinct_answers": "distinct_feedbacks"},
    meanings={
        "success": "The dog came to prefer a target action on every tile.",
        "steps": "Steps taken: the step limit, if the dog was not trained.",
        "idle_steps": 'Steps answered with "Do nothing".',
        "idle": 'The person chose "Do nothing" on more than 90% of their steps.',
    },
    unused=("score",),
)
