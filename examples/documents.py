"""Topics among the paragraphs of Python's built-in help."""

from pydoc_data.topics import topics

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

import nnclust

paragraphs = [part for text in topics.values() for part in text.split("\n\n") if len(part) > 150]
vectorizer = TfidfVectorizer(stop_words="english", sublinear_tf=True)
X = vectorizer.fit_transform(paragraphs)

# Several help pages repeat a passage; merging counts it once.
labels = nnclust.jarvis_patrick(X, 10, 5, min_cluster_size=8, metric="cosine", duplicates="merge")
print(f"{len(paragraphs)} paragraphs, {labels.max() + 1} topics; the largest:")
words = vectorizer.get_feature_names_out()
for topic in np.argsort(-np.bincount(labels[labels >= 0]))[:8]:
    weights = np.asarray(X[labels == topic].sum(axis=0)).ravel()
    print(f"{np.count_nonzero(labels == topic):5} ", *words[np.argsort(-weights)[:6]])
