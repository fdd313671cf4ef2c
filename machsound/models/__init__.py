"""The networks of both papers, as plain PyTorch modules, each with its loss."""

from machsound.models.autoencoder import SparseAutoencoder, autoencoder_loss, sparsity_penalty
from machsound.models.classifiers import ConvNet1D, RecurrentNet, ShallowNet, classifier_loss
from machsound.models.fcdd import FCDD, fcdd_loss, min_max, pseudo_huber, pseudo_huber_loss
from machsound.models.gan import Discriminator, Generator, discriminator_loss, generator_loss

__all__ = [
    "FCDD",
    "ConvNet1D",
    "Discriminator",
    "Generator",
    "RecurrentNet",
    "ShallowNet",
    "SparseAutoencoder",
    "autoencoder_loss",
    "classifier_loss",
    "discriminator_loss",
    "fcdd_loss",
    "generator_loss",
    "min_max",
    "pseudo_huber",
    "pseudo_huber_loss",
    "sparsity_penalty",
]
