"""Evolves a snake with pycma. It needs `pip install cma`."""

import cma
import numpy as np

import snakepit

options = {"popsize": 256, "CMA_diagonal": True, "seed": 1, "verbose": -9}
search = cma.CMAEvolutionStrategy(np.zeros(snakepit.genome_size()), 12, options)
for generation in range(1, 101):
    genomes = search.ask()
    outcomes = snakepit.evaluate(genomes, seed=generation)
    search.tell(genomes, -outcomes.fitness.mean(axis=1))
    if generation % 10 == 0:
        print(f"generation {generation}: mean {outcomes.results.mean():.1f}")

snakepit.save(search.mean, "cma.safetensors")
print(
    f"It eats {snakepit.evaluate('cma.safetensors', 1000).results.mean():.1f}: snakepit view cma.safetensors"
)
