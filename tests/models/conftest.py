import pytest

from nx_competition.models import EdgeFlowModel, EdgeParticleModel, ParticleCompetitionModel


@pytest.fixture(params=[ParticleCompetitionModel, EdgeFlowModel, EdgeParticleModel])
def Model(request):
    """Each of the three models."""
    return request.param
