"""How many components are real: five rules, and the simulated noise that two of them need."""
