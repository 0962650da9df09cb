# Usage: Rscript grf.R FOLDER TUNE TREES TUNING_ROWS
# Reads train.csv and new.csv in FOLDER, and writes uplift.csv there.
args <- commandArgs(trailingOnly = TRUE)
train <- read.csv(file.path(args[1], "train.csv"))
new <- read.csv(file.path(args[1], "new.csv"))
tuning_rows <- as.integer(args[4])

grow <- function(rows, ...) {
  grf::causal_forest(
    as.matrix(rows[names(new)]), rows$y, rows$arm,
    W.hat = mean(rows$arm), num.trees = as.integer(args[3]),
    compute.oob.predictions = FALSE, num.threads = 1, seed = 1, ...
  )
}

if (args[2] == "none" || nrow(train) <= tuning_rows) {
  forest <- grow(train, tune.parameters = args[2])
} else {
  chosen <- grow(head(train, tuning_rows), tune.parameters = args[2])$tunable.params
  forest <- do.call(grow, c(list(train), chosen))
}
uplift <- predict(forest, as.matrix(new), num.threads = 1)$predictions
write.csv(data.frame(uplift), file.path(args[1], "uplift.csv"), row.names = FALSE)
