# One condition, closely.
population: normal
structure: ar1
p: 10
rho: 0.5
n: 100
replicates: 20000
