# Writes what the R packages give on a small tie-free input. Run it in this folder.
# Needs dbscan for `Rscript make_fixtures.R dbscan`, and Seurat and bluster for `... graphs`.
part <- commandArgs(trailingOnly = TRUE)[1]
save_table <- function(table, name) write.csv(table, name, row.names = FALSE, quote = FALSE)

if (part == "dbscan") {
  set.seed(1)
  x <- round(matrix(rnorm(450), 150) * rep(c(0.5, 1, 2), 50) + rep(c(0, 3, 9), 50), 6)
  save_table(data.frame(x), "points.csv")
  labels <- list()
  for (p in list(c(5, 1), c(5, 3), c(10, 6), c(10, 8), c(20, 12), c(20, 20))) {
    labels[[paste("jp", p[1], p[2], sep = "_")]] <- dbscan::jpclust(x, p[1], p[2])$cluster - 1
  }
  for (p in list(c(10, 5, 6), c(20, 12, 12), c(20, 7, 16))) {
    for (border in c(TRUE, FALSE)) {
      name <- paste(if (border) "border" else "core", p[1], p[2], p[3], sep = "_")
      labels[[name]] <- dbscan::sNNclust(x, p[1], p[2], p[3], borderPoints = border)$cluster - 1
    }
  }
  save_table(data.frame(labels), "r_dbscan.csv")
} else {
  x <- as.matrix(read.csv("points.csv"))[1:60, ]
  k <- 6
  lists <- t(apply(as.matrix(dist(x)), 1, order))[, 1:(k + 1)]
  graphs <- list(seurat = as.matrix(Seurat:::ComputeSNN(lists, 1 / 15)))
  for (type in c("number", "jaccard", "rank")) {
    graph <- bluster::neighborsToSNNGraph(lists[, -1], type = type)
    graphs[[type]] <- igraph::as_adjacency_matrix(graph, attr = "weight", sparse = FALSE)
  }
  at <- which(upper.tri(graphs$number) & graphs$number > 0, arr.ind = TRUE)
  weights <- lapply(graphs, function(graph) signif(graph[at], 10))
  save_table(data.frame(i = at[, 1] - 1, j = at[, 2] - 1, weights), "r_graphs.csv")
}
