# Writes formulas.json, R's answers for tests/test_formulas.py. From the project's root: Rscript tests/data/formulas.R
options(width = 250)
d <- read.csv("datasets/nyc.csv")[-1]
d$zone <- c("mid", "down", "up")[seq_len(nrow(d)) %% 3 + 1]
d$side <- ifelse(d$East == 1, "east", "west")
formulas <- c(
  "Price ~ . - side", "log(Price) ~ . - East - zone", "Price ~ zone * Food", "Price ~ zone * side", "Price ~ zone:Food",
  "Price ~ zone / Food", "Price ~ 0 + zone + side", "Price ~ Food + zone - 1", "Price ~ zone:side - 1",
  "Price ~ side + zone:side", "Price ~ Food:zone + Decor + zone", "Price ~ (Food + Decor + zone)^2",
  "Price ~ zone * side * Food", "Price ~ poly(Food, 3) + side", "Price ~ poly(Food, 2, raw = TRUE) * side",
  "sqrt(Price) ~ log(Food, 2) + I(Decor^2 / 10) + exp(-Service / 10)", "Price ~ factor(Food)",
  "Price ~ as.factor(East) + scale(Decor)", "Price ~ relevel(factor(zone), ref = 'up')", "Price ~ I(Food > 20) + Decor",
  "Price ~ factor(zone, levels = c('up', 'mid', 'down'))", "I(Price * 1e6) ~ Food + I(Decor * 1e5)",
  "I(Price / 1e4) ~ Service + East", "Price ~ 1"
)
numbers <- function(x) paste0("[", paste(sprintf("%.17g", x), collapse = ", "), "]")
entries <- sapply(formulas, function(f) {
  fit <- lm(as.formula(f), d)
  printed <- capture.output(summary(fit))
  printed <- printed[-seq_len(grep("^Residuals:", printed))]
  figures <- unlist(regmatches(printed, gregexpr("(?<=[ <])-?[0-9][0-9.e+-]*(?=[ ,]|$)", printed, perl = TRUE)))
  sprintf(
    '"%s": {\n "names": "%s",\n "coef": %s,\n "cov": %s,\n "sum_sq": %s,\n "predicted": %s,\n "printed": "%s"\n}',
    f, gsub('"', "'", paste(names(coef(fit)), collapse = "|")), numbers(coef(fit)),
    numbers(vcov(fit)[, 1]), numbers(anova(fit)$`Sum Sq`), numbers(predict(fit, d[c(5, 100), ], interval = "prediction")),
    paste(figures, collapse = " ")
  )
})
writeLines(c("{", paste(entries, collapse = ",\n"), "}"), "tests/data/formulas.json")
