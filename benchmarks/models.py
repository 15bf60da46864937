"""A 2x2 logistic model beside lme4's `glmer` with nAGQ = 25, in CPU seconds. R is optional."""

import shutil
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from analysis.models.model import fit_model

FORMULA = "success ~ scanner * learner + dog"
TARGET = 5
GLMER = f"""
suppressMessages(library(lme4))
options(contrasts = c("contr.sum", "contr.poly"))
dogs <- read.csv(commandArgs(TRUE)[1])
fit <- function() glmer({FORMULA} + (1 | participant), dogs, binomial, nAGQ = 25)
model <- fit()
cat(sum(system.time(fit())[1:2]), car::Anova(model, type = 3)["scanner", "Chisq"])
"""


def dogs_of(people: int) -> pd.DataFrame:
    rng = np.random.default_rng(people)
    person, dog = np.divmod(np.arange(3 * people), 3)
    live, patient = person % 2, person // 2 % 2
    logits = 0.8 * live - 0.4 * patient + 0.3 * (dog - 1) + rng.normal(0, 1.5, people)[person]
    return pd.DataFrame(
        {
            "participant": person,
            "scanner": np.where(live, "live", "hidden"),
            "learner": np.where(patient, "patient", "myopic"),
            "dog": dog + 1,
            "success": (logits + rng.logistic(size=len(dog)) > 0).astype(int),
        }
    )


def glmer(dogs: pd.DataFrame) -> tuple[float, float]:
    with TemporaryDirectory() as scratch:
        dogs.to_csv(file := Path(scratch, "dogs.csv"), index=False)
        (script := Path(scratch, "fit.R")).write_text(GLMER)
        seconds, chi2 = subprocess.check_output(["Rscript", script, file], text=True).split()
    return float(seconds), float(chi2)


def main() -> None:
    print(f"{FORMULA}, each timed on its second run (target: {TARGET} times as fast)")
    for people in (200, 2000):
        dogs = dogs_of(people)
        fit_model(dogs, FORMULA)
        start = time.process_time()
        model = fit_model(dogs, FORMULA)
        ours = time.process_time() - start
        line = f"{people:>6,} people  Pawlab {ours:.3f} s (chi2 {model.tests[0].chi2:.3f})"
        if shutil.which("Rscript"):
            theirs, chi2 = glmer(dogs)
            line += f"  glmer {theirs:.3f} s (chi2 {chi2:.3f})  {theirs / ours:.0f} times as fast"
        print(line)


if __name__ == "__main__":
    main()
