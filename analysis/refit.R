# Refit the report's mixed models in R, as a check or a starting point.
#
#   Rscript analysis/refit.R                      from the export's folder
#   Rscript analysis/refit.R OUT/tables/dogs.csv  exactly the rounds that a report analysed
#   Rscript analysis/refit.R OUT/tables/model_2_data.csv "FORMULA"  the report's second model
#
# The first two differ if the report excluded a log that fails replay, kept only some waves, or
# split a condition whose settings changed between study versions.
#
# These are the models with a random intercept. Where the report's Method names another test (a
# permutation, Wald F or cluster-robust one), it is because R's here would reject too often.
#
# install.packages(c("lme4", "lmerTest", "pbkrtest", "car", "emmeans"))

suppressPackageStartupMessages(library(lmerTest))
library(emmeans)
emm_options(lmer.df = "kenward-roger", pbkrtest.limit = Inf)
options(contrasts = c("contr.sum", "contr.poly"))

arguments <- commandArgs(trailingOnly = TRUE)
file <- c(arguments, Sys.glob(paste0("data/description-", c("dogs", "rounds"), "_data.csv")))[1]
texts <- intersect(c("participant", "condition"), names(read.csv(file, nrows = 1)))
rounds <- read.csv(file, colClasses = setNames(rep("character", length(texts)), texts),
                   na.strings = "", encoding = "UTF-8")
if (any(rounds$simulated == 1)) cat("These participants are simulated.\n")
if (length(arguments) == 0) {
  # As in the report, this table decides who is left out. It may have been edited by hand.
  people <- read.csv("data/description-participants_data.csv", colClasses = "character")
  flag <- people$excluded[match(rounds$participant, people$participant)]
  rounds$excluded <- tolower(trimws(flag)) %in% c("1", "true", "yes")
}
# Test runs count only where there is nothing else, as in the report.
if (any(rounds$is_test == 0)) rounds <- subset(rounds, is_test == 0)
for (flag in intersect(c("excluded", "practice"), names(rounds))) {
  rounds <- rounds[rounds[[flag]] == 0, ]
}

with_people <- function(formula) update(formula, . ~ . + (1 | participant))

# One point is Laplace's approximation. At a participant SD of 10 or more, even lme4's limit of
# 100 points is coarse, and the report's finer grid will differ.
refit_logistic <- function(formula, rows, points) {
  if (!anyDuplicated(rows$participant)) {
    model <- glm(formula, binomial, rows)
    print(car::Anova(model, type = 3, test.statistic = "Wald"))
    return(model)
  }
  control <- glmerControl(optimizer = "bobyqa", tolPwrss = 1e-12)
  model <- glmer(with_people(formula), rows, binomial, control = control, nAGQ = points)
  print(VarCorr(model))
  print(car::Anova(model, type = 3))
  model
}

refit_linear <- function(formula, rows) {
  if (!anyDuplicated(rows$participant)) {
    model <- lm(formula, rows)
    print(car::Anova(model, type = 3))
    return(model)
  }
  model <- lmer(with_people(formula), rows)
  print(VarCorr(model))
  print(anova(model, ddf = "Kenward-Roger"))
  model
}

# Data that rule one model out, such as a single outcome, need not rule out the others.
report <- function(title, formula, rows, points = 100) {
  cat("\n==", title, "==\n")
  tryCatch({
    rows <- na.omit(rows[c("participant", all.vars(formula))])
    outcome <- all.vars(formula)[1]
    if (is.character(rows[[outcome]])) {
      words <- c(no = 0, false = 0, yes = 1, true = 1)
      rows[[outcome]] <- unname(words[tolower(trimws(rows[[outcome]]))])
    }
    # As in the report, people whose rows are all alike count once.
    if (!anyDuplicated(unique(rows)$participant)) rows <- unique(rows)
    if (anyDuplicated(unique(rows[names(rows) != outcome])$participant)) {
      cat("For effects within people, the report may use cluster-robust tests, which differ.\n")
    }
    # The report tests a main effect at the mean of any number that it interacts with.
    for (name in intersect(labels(terms(formula)), names(Filter(is.numeric, rows)))) {
      rows[[name]] <- rows[[name]] - mean(rows[[name]])
    }
    binary <- all(eval(formula[[2]], rows) %in% 0:1)
    model <- if (binary) refit_logistic(formula, rows, points) else refit_linear(formula, rows)
    if ("condition" %in% names(rows)) print(emmeans(model, pairwise ~ condition, data = rows))
  }, error = function(problem) cat("Not fitted:", conditionMessage(problem), "\n"))
}

if (length(arguments) > 1) {
  for (text in arguments[-1]) report(text, as.formula(text), rounds)
} else {
  report("Success: likelihood integrated numerically", success ~ condition, rounds)
  report("Success: Laplace's approximation, the paper's method", success ~ condition, rounds, 1)
  report("Steps when successful", steps ~ condition, subset(rounds, success == 1))
}
