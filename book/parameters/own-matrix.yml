# Your own covariance matrices, which take the place of structure, p and rho.
structure:
  two pairs:
    - [1.0, 0.8, 0.2, 0.2]
    - [0.8, 1.0, 0.2, 0.2]
    - [0.2, 0.2, 1.0, 0.6]
    - [0.2, 0.2, 0.6, 1.0]
n: [20, 50, 200]
replicates: 2000
