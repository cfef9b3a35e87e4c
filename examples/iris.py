"""Fisher's irises, under a limit on each cluster's diameter and with no parameters."""

import pandas as pd
from sklearn.datasets import load_iris

import nnclust

iris = load_iris()
species = iris.target_names[iris.target]

labels = nnclust.fixed_diameter(iris.data, 5.5, metric="manhattan")
print(pd.crosstab(species, labels, rownames=["species"], colnames=["cluster"]))
print(pd.DataFrame(nnclust.summarize(iris.data, labels, metric="manhattan")))

labels = nnclust.AutoCluster(n_clusters=3).fit_predict(iris.data)
print(pd.crosstab(species, labels, rownames=["species"], colnames=["cluster"]))
