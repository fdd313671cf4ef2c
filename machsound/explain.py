"""Two ways to ask a finished classifier where it heard an anomaly: FCDD's rivals."""

import torch
from torch import Tensor

from machsound.models.classifiers import ConvNet1D
from machsound.models.modes import evaluating


def _evidence(logits: Tensor) -> Tensor:
    """How strongly a two-class network prefers class 1, anomalous, to class 0."""
    return logits[:, 1] - logits[:, 0]


def grad_cam(model: ConvNet1D, blocks: Tensor) -> Tensor:
    """Grad-CAM: the last layer's channels, each weighted by its mean pull on the answer."""
    with evaluating(model):
        features = model.features(blocks.unsqueeze(-1)).detach().requires_grad_()
    with torch.enable_grad():
        evidence = _evidence(model.classify(features.mean(dim=1)))
        (slopes,) = torch.autograd.grad(evidence.sum(), features)
    return (features.detach() * slopes.mean(dim=1, keepdim=True)).sum(dim=-1).relu()


def occlusion(model: ConvNet1D, blocks: Tensor, width: int = 32) -> Tensor:
    """Occlusion: silence each stretch of `width` samples, and see how much evidence is lost."""
    heat = torch.empty_like(blocks)
    with evaluating(model):
        whole = _evidence(model(blocks))
        for start in range(0, blocks.shape[1], width):
            covered = blocks.clone()
            covered[:, start : start + width] = 0
            heat[:, start : start + width] = (whole - _evidence(model(covered)))[:, None]
    return heat
