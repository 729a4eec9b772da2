# Reads a table, and then one task on each line of standard input. Answers each with its processor time in seconds.
suppressMessages({library(car); library(lmtest); library(sandwich)})
arguments <- commandArgs(trailingOnly = TRUE)
new <- table <- read.csv(arguments[1], stringsAsFactors = TRUE)
picture <- arguments[2]

seconds <- function(code, times) {
  start <- proc.time()
  for (i in seq_len(times)) eval(code, globalenv())
  sum((proc.time() - start)[1:2]) / times
}

input <- file("stdin", "r")
while (length(line <- readLines(input, 1))) {
  code <- str2lang(line)
  best <- seconds(code, 1)
  # R's clock counts whole milliseconds, so a quick task is repeated within each run.
  if (best < 0.5) best <- min(replicate(3, seconds(code, if (best < 0.01) 10 else 1)))
  cat(best, "\n")
  flush(stdout())
}
