"""The network, over BIOES tags."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from ..labelling.modeling import Labeller
from .configuration import NerConfig
from .tagset import OUTSIDE_ID, EntityTagset


class NerForTokenClassification(Labeller):
    config: NerConfig
    tagset: EntityTagset

    def __init__(self, config: NerConfig, body: Any = None) -> None:
        if not config.entity_types:
            raise ValueError("This config has no entity types; make the model with NerTask.build.")
        super().__init__(config, EntityTagset(config.entity_types), body)

    def summed_loss(self, emissions: Tensor, lengths: np.ndarray, labels: Tensor) -> Tensor:
        """In training, an entity's words must beat O by a margin (Gimpel and Smith 2010)."""
        if self.training and self.config.miss_cost:
            costs = torch.zeros_like(emissions)
            in_entity = (labels > OUTSIDE_ID) & (labels != self.tagset.unknown_id)
            costs[:, OUTSIDE_ID] = self.config.miss_cost * in_entity
            emissions = emissions + costs
        return super().summed_loss(emissions, lengths, labels)
