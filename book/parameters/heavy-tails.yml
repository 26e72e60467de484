# Correlation PCA of small, heavy-tailed samples, some with more variables than rows.
population: [normal, t]
df: 5
matrix: correlation
p: [5, 20, 40]
rho: [0.3, 0.7]
n: [15, 30, 100]
replicates: 1000
