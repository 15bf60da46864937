# Refit the report's two mixed models in R, as a check or a starting point.
#
#   Rscript analysis/refit.R                     from the export's folder
#   Rscript analysis/refit.R OUT/tables/dogs.csv exactly the dogs that a report analysed
#
# The two differ if the report excluded a log that fails replay, kept only some waves, or split a
# condition whose settings changed between study versions.
#
# install.packages(c("lme4", "lmerTest", "pbkrtest", "car", "emmeans"))

suppressPackageStartupMessages(library(lmerTest))
library(emmeans)
emm_options(lmer.df = "kenward-roger", pbkrtest.limit = Inf)

file <- c(commandArgs(trailingOnly = TRUE), "data/description-dogs_data.csv")[1]
dogs <- read.csv(file, colClasses = c(participant = "character", condition = "character"),
                 na.strings = "", encoding = "UTF-8")
if (any(dogs$simulated == 1)) cat("These participants are simulated.\n")
# Test runs count only where there is nothing else, as in the report.
if (any(dogs$is_test == 0)) dogs <- subset(dogs, is_test == 0)
if (!is.null(dogs$excluded)) dogs <- subset(dogs, excluded == 0)

refit_success <- function(dogs) {
  if (!anyDuplicated(dogs$participant)) {
    success <- glm(success ~ condition, binomial, dogs)
    print(car::Anova(success, test.statistic = "Wald"))
    print(anova(success, test = "LRT"))
    return(success)
  }
  fit <- function(formula, points) {
    control <- glmerControl(optimizer = "bobyqa", tolPwrss = 1e-12)
    glmer(formula, dogs, binomial, control = control, nAGQ = points)
  }
  success <- fit(success ~ condition + (1 | participant), 1)
  # Laplace's approximation (one point) fails when participants differ this much. At an SD of 10
  # or more, even lme4's limit of 100 points is coarse, and the report's finer grid will differ.
  points <- if (getME(success, "theta") > 3) 100 else 1
  if (points > 1) success <- fit(formula(success), points)
  print(VarCorr(success))
  print(car::Anova(success))
  null <- fit(success ~ 1 + (1 | participant), points)
  print(anova(null, success))
  success
}

refit_steps <- function(trained) {
  if (!anyDuplicated(trained$participant)) {
    steps <- lm(steps ~ condition, trained)
    print(anova(steps))
    return(steps)
  }
  steps <- lmer(steps ~ condition + (1 | participant), trained)
  print(VarCorr(steps))
  print(anova(steps, ddf = "Kenward-Roger"))
  steps
}

# Data that rule one model out, such as a single outcome, need not rule out the other.
report <- function(title, refit, rows) {
  cat("\n==", title, "==\n")
  tryCatch({
    model <- refit(rows)
    print(emmeans(model, pairwise ~ condition, adjust = "tukey", data = rows))
  }, error = function(problem) cat("Not fitted:", conditionMessage(problem), "\n"))
}

report("Success: logistic model", refit_success, dogs)
report("Steps when successful: linear model", refit_steps, subset(dogs, success == 1))
