# The paper's procedure. Each line of input is a cell: n, the cubic, the normals' covariance
# and the true axes. Prints the CPU seconds.
library(mvtnorm)
arguments <- as.integer(commandArgs(TRUE))
p <- arguments[1]
cells <- as.matrix(read.table(file("stdin")))
spent <- system.time(for (i in seq_len(nrow(cells))) {
  n <- cells[i, 1]
  k <- cells[i, 2:4]
  sigma <- matrix(cells[i, 4 + 1:p^2], p)
  true <- matrix(cells[i, 4 + p^2 + 1:p^2], p)
  for (replicate in seq_len(arguments[2])) {
    x <- rmvnorm(n, sigma = sigma)
    if (k[1] != 1) x <- -k[2] + x * (k[1] + x * (k[2] + x * k[3]))
    pairs <- eigen(cov(x), symmetric = TRUE)
    cosines <- abs(colSums(pairs$vectors * true))
    found <- c(cosines[1:2], sum(cosines^2), pairs$values[1:2] * sqrt(2 / n) / -diff(pairs$values[1:3]))
  }
})
cat(spent[["user.self"]] + spent[["sys.self"]])
