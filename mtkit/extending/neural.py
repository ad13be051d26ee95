"""What an architecture plug-in may import."""

from mtkit.neural.network import Network, State, Step
from mtkit.neural.network_settings import NetworkSettings
from mtkit.neural.sentences import Sentences

__all__ = ["Network", "NetworkSettings", "Sentences", "State", "Step"]
