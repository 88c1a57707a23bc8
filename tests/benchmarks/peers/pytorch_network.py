"""`fcos-resnet18` and its loss as one would write them in PyTorch, on timm's backbone."""

import math

import timm
import torch
from torch import nn
from torch.nn import functional
from torchvision.ops import box_iou, generalized_box_iou_loss

WIDTH = 96
STRIDES = (8, 16, 32)


def block(channels, kernel=3, groups=WIDTH // 8):
    convolution = nn.Conv2d(channels, WIDTH, kernel, padding=kernel // 2, bias=False)
    return [convolution, nn.GroupNorm(groups, WIDTH)]


def tower(depth):
    return [layer for _ in range(depth) for layer in (*block(WIDTH), nn.ReLU(inplace=True))]


class Fcos(nn.Module):
    def __init__(self, classes):
        super().__init__()
        self.backbone = timm.create_model("resnet18", features_only=True, out_indices=(2, 3, 4))
        # Headroom does not train the stem either.
        self.backbone.conv1.requires_grad_(False)
        self.backbone.bn1.requires_grad_(False)
        channels = self.backbone.feature_info.channels()
        self.laterals = nn.ModuleList(nn.Sequential(*block(c, 1, WIDTH)) for c in channels)
        self.outputs = nn.ModuleList(nn.Sequential(*tower(1)) for _ in channels)
        self.classifier = nn.Sequential(*tower(2), nn.Conv2d(WIDTH, classes, 3, padding=1))
        self.regressor = nn.Sequential(*tower(2), nn.Conv2d(WIDTH, 4, 3, padding=1))
        nn.init.constant_(self.classifier[-1].bias, -math.log(99))
        nn.init.normal_(self.regressor[-1].weight, std=0.001)

    def forward(self, images):
        """-> logits [N, P, classes], boxes [N, P, 4], points [P, 2]"""
        levels = zip(self.backbone(images), self.laterals, self.outputs, STRIDES, strict=True)
        logits, boxes, points, coarser = [], [], [], None
        for features, lateral, output, stride in reversed(list(levels)):
            merged = lateral(features)
            if coarser is not None:
                merged = merged + functional.interpolate(coarser, scale_factor=2)
            level, coarser = output(merged), merged
            axes = [torch.arange(side, device=images.device) + 0.5 for side in level.shape[2:]]
            centres = torch.cartesian_prod(*axes).flip(1) * stride
            raw = self.regressor(level).flatten(2).mT.float()
            reach = (raw.clamp_max(6).exp() * 2 - 0.5) * stride
            logits.append(self.classifier(level).flatten(2).mT.float())
            boxes.append(torch.cat([centres - reach[..., :2], centres + reach[..., 2:]], 2))
            points.append(centres)
        return torch.cat(logits, 1), torch.cat(boxes, 1), torch.cat(points)


@torch.no_grad()
def assign(logits, boxes, points, truth, labels):
    """Each object's ten best points -> points, their objects, alignment, quality, share."""
    iou = box_iou(truth, boxes).nan_to_num()
    inside = ((points >= truth[:, None, :2]) & (points <= truth[:, None, 2:])).all(2)
    metric = logits.sigmoid().T[labels] * (iou + 1e-3) ** 3 * inside
    wanted = torch.zeros_like(inside).scatter_(1, metric.topk(10, 1).indices, True) & inside
    won = wanted & (iou * wanted == (iou * wanted).amax(0))
    alignment = metric * won / (metric * won).amax(1, True).clamp_min(1e-30)
    owners, places = won.nonzero(as_tuple=True)
    own = alignment[owners, places]
    quality = own * (iou * won).amax(1)[owners]
    return places, owners, own, quality, 4 / alignment.sum(1).clamp_min(1)[owners]


def loss_of(predictions, targets):
    all_logits, all_boxes, points = predictions
    total = 0
    for logits, boxes, (truth, labels) in zip(all_logits, all_boxes, targets, strict=True):
        wanted, weights = torch.zeros_like(logits), logits.new_ones(len(logits))
        if len(truth):
            places, owners, alignment, quality, share = assign(logits, boxes, points, truth, labels)
            wanted[places, labels[owners]], weights[places] = quality, share
            choice = functional.cross_entropy(logits[places], labels[owners], reduction="none")
            overlap = generalized_box_iou_loss(boxes[places], truth[owners])
            total += ((choice + 2 * overlap) * alignment * share).sum()
        error = (logits.sigmoid() - wanted).abs()
        entropy = functional.binary_cross_entropy_with_logits(logits, wanted, reduction="none")
        total += (entropy * error * torch.where(wanted > 0, weights[:, None], error)).sum()
    return total / (4 * max(sum(len(truth) for truth, _ in targets), 1))
