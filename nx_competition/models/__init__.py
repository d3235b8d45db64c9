"""The competitions as Mesa models, whose agents hold the papers' rules in plain Python.

They are for reading, watching and changing. `nx_competition.dynamics` runs the same rules fast.
"""

from .edge_flows import Edge, EdgeFlowModel
from .edge_particles import EdgeParticle, EdgeParticleModel
from .particles import Move, Particle, ParticleCompetitionModel

__all__ = [
    "Edge",
    "EdgeFlowModel",
    "EdgeParticle",
    "EdgeParticleModel",
    "Move",
    "Particle",
    "ParticleCompetitionModel",
]
