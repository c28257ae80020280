"""The ways in which a client brings its copy of a body back to the authority's."""

from tickwire.physics.modes.error_correction import ErrorCorrection
from tickwire.physics.modes.predictive_interpolation import PredictiveInterpolation
from tickwire.physics.modes.resimulation import Resimulation

Mode = ErrorCorrection | PredictiveInterpolation | Resimulation

__all__ = ["ErrorCorrection", "Mode", "PredictiveInterpolation", "Resimulation"]
