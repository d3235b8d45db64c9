"""Clustering a table: shapes that have no centre, with no number of clusters given."""

import matplotlib.pyplot as plt
import numpy as np
from sklearn.datasets import make_blobs, make_moons

import nx_competition as nxc

moons, _ = make_moons(500, noise=0.08, random_state=0)
blobs, _ = make_blobs(
    [200, 60], centers=[[3.4, 0.4], [-0.6, -0.9]], cluster_std=[0.35, 0.12], random_state=0
)
X = np.r_[moons, blobs]

model = nxc.CompetitionClustering(random_state=0).fit(X)
print(f"{model.n_clusters_} clusters, of sizes {np.bincount(model.labels_).tolist()}")

new = [[0.0, 1.0], [2.4, 0.4]]
for row, shares in zip(new, model.predict_membership(new).toarray(), strict=True):
    print(f"{row} joins cluster {shares.argmax()}, with memberships {shares.round(2).tolist()}")

figure, ax = plt.subplots(figsize=(9, 3.6), layout="constrained")
nxc.draw(model.graph_, model.result_, pos=X, ax=ax, with_labels=False)
plt.show()
