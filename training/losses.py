"""How far seven scores are from choosing as a label did."""

from . import fitting  # noqa: F401 (first, since it names the extra if PyTorch is missing)

# isort: split
import torch

_SHARPNESS = 6.0  # turns a difference in distance into log odds


def distances(scores: torch.Tensor, classes: torch.Tensor, counts: torch.Tensor) -> torch.Tensor:
    """From the scores to each `useClass` on offer, and infinite past the last."""
    measured = torch.cdist(scores[:, None], classes.float(), p=1)[:, 0]
    places = torch.arange(classes.shape[1], device=classes.device)
    return measured.masked_fill(places >= counts[:, None], torch.inf)


def log_chances(scores: torch.Tensor, classes: torch.Tensor, counts: torch.Tensor) -> torch.Tensor:
    """Of each class on offer, if a nearer one were only likelier and not certain."""
    return (-_SHARPNESS * distances(scores, classes, counts)).log_softmax(1)


def ranking_loss(scores: torch.Tensor, classes: torch.Tensor, counts: torch.Tensor) -> torch.Tensor:
    """The chosen class, which is the first, should be nearer to the scores than any other on offer."""
    return -log_chances(scores, classes, counts)[:, 0].mean()
