"""The papers' two dynamical systems, and nothing else.

P is Silva & Zhao (2012), "Stochastic competitive learning in complex networks". E is "Data
clustering with edge domination in complex networks".
"""

from .choose import ParticleChoice, choose_particles
from .flows import simulate_edge_domination
from .particles import simulate_particles
from .results import EdgeSimulation, ParticleSimulation

__all__ = [
    "EdgeSimulation",
    "ParticleChoice",
    "ParticleSimulation",
    "choose_particles",
    "simulate_edge_domination",
    "simulate_particles",
]
