"""Paper 1's sparse autoencoder (section 3.2, equations 1 to 3)."""

import torch
from torch import Tensor, nn


class SparseAutoencoder(nn.Module):
    """Blocks (batch, samples) in, their reconstructions out. The output layer is linear."""

    def __init__(self, block_length: int = 2205, hidden: int = 1000) -> None:
        super().__init__()
        self.encoder = nn.Linear(block_length, hidden)
        self.decoder = nn.Linear(hidden, block_length)
        nn.init.constant_(self.encoder.bias, -3.0)  # Start sparse: sigmoid(-3) is about 0.05.

    def encode(self, blocks: Tensor) -> Tensor:
        return torch.sigmoid(self.encoder(blocks))

    def forward(self, blocks: Tensor) -> Tensor:
        return self.decoder(self.encode(blocks))

    def score(self, blocks: Tensor) -> Tensor:
        """Equation 3: each block's mean squared error."""
        return (blocks - self(blocks)).square().mean(dim=-1)


def sparsity_penalty(hidden: Tensor, rho: float = 0.05) -> Tensor:
    """The summed KL divergence between `rho` and each unit's mean activation (equation 2)."""
    mean = hidden.mean(dim=0).clamp(1e-6, 1 - 1e-6)
    return (rho * torch.log(rho / mean) + (1 - rho) * torch.log((1 - rho) / (1 - mean))).sum()


def autoencoder_loss(
    model: SparseAutoencoder, blocks: Tensor, *, alpha: float = 1e-5, beta: float = 1e-2
) -> Tensor:
    """Equation 1. The paper gives no `alpha` or `beta`; ours suit blocks with an RMS near 1."""
    hidden = model.encode(blocks)
    error = (blocks - model.decoder(hidden)).square().mean()
    weights = model.encoder.weight.square().sum() + model.decoder.weight.square().sum()
    return error + alpha * weights + beta * sparsity_penalty(hidden)
