"""`fcos-resnet18`, its loss and its training step as one would write them in PyTorch alone."""

import math

import torch
from torch import nn
from torch.nn import functional
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

WIDTH = 96
STRIDES = (8, 16, 32)
BINS = 16


class BasicBlock(nn.Module):
    def __init__(self, inputs, outputs):
        super().__init__()
        stride = outputs // inputs
        self.conv1 = nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False)
        self.conv2 = nn.Conv2d(outputs, outputs, 3, 1, 1, bias=False)
        self.bn1, self.bn2 = nn.BatchNorm2d(outputs), nn.BatchNorm2d(outputs)
        shortcut = nn.Conv2d(inputs, outputs, 1, stride, bias=False), nn.BatchNorm2d(outputs)
        self.downsample = nn.Sequential(*shortcut if stride > 1 else ())

    def forward(self, maps):
        branch = self.bn2(self.conv2(self.bn1(self.conv1(maps)).relu_()))
        return branch.add_(self.downsample(maps)).relu_()


class ResNet18(nn.Module):
    """With the names of timm's tensors."""

    def __init__(self):
        super().__init__()
        self.conv1, self.bn1 = nn.Conv2d(3, 64, 7, 2, 3, bias=False), nn.BatchNorm2d(64)
        self.layer1, self.layer2, self.layer3, self.layer4 = (
            nn.Sequential(BasicBlock(max(width // 2, 64), width), BasicBlock(width, width))
            for width in (64, 128, 256, 512)
        )

    def forward(self, images):
        stem = functional.max_pool2d(self.bn1(self.conv1(images)).relu_(), 3, 2, 1)
        detail = self.layer1(stem)
        fine = self.layer2(detail)
        middle = self.layer3(fine)
        return detail, fine, middle, self.layer4(middle)


def block(channels, kernel=3, groups=WIDTH // 8, stride=1):
    convolution = nn.Conv2d(channels, WIDTH, kernel, stride, kernel // 2, bias=False)
    return [convolution, nn.GroupNorm(groups, WIDTH)]


def tower(depth):
    return [layer for _ in range(depth) for layer in (*block(WIDTH), nn.ReLU(inplace=True))]


class Fcos(nn.Module):
    def __init__(self, classes):
        super().__init__()
        self.backbone = ResNet18()
        # Headroom does not train the stem either.
        self.backbone.conv1.requires_grad_(False)
        self.backbone.bn1.requires_grad_(False)
        channels = 128, 256, 512
        self.laterals = nn.ModuleList(nn.Sequential(*block(c, 1, WIDTH)) for c in channels)
        self.detail = nn.Sequential(*block(64, 3, WIDTH, 2))
        self.context = nn.Sequential(*block(4 * WIDTH, 1))
        self.outputs = nn.ModuleList(nn.Sequential(*tower(1)) for _ in channels)
        self.classifier = nn.Sequential(*tower(2), nn.Conv2d(WIDTH, classes, 3, padding=1))
        self.regressor = nn.Sequential(*tower(2), nn.Conv2d(WIDTH, 4 * BINS, 3, padding=1))
        nn.init.constant_(self.classifier[-1].bias, -math.log(99))
        nn.init.normal_(self.regressor[-1].weight, std=0.01)
        self.regressor[-1].bias.data = (torch.arange(BINS) * -0.2).repeat(4)

    def pyramid(self, images):
        detail, *features = self.backbone(images)
        fine, middle, coarse = (f(x) for f, x in zip(self.laterals, features, strict=True))
        pooled = [coarse]
        for _ in range(3):
            pooled.append(functional.max_pool2d(pooled[-1], 5, 1, 2))
        coarse = coarse + self.context(torch.cat(pooled, 1))
        middle = middle + functional.interpolate(coarse, scale_factor=2)
        fine = fine + functional.interpolate(middle, scale_factor=2) + self.detail(detail)
        return (f(x) for f, x in zip(self.outputs, (fine, middle, coarse), strict=True))

    def forward(self, images):
        """-> logits [N, P, classes], sides [N, P, 4, BINS], points [P, 2], strides [P, 1]"""
        logits, sides, points, strides = [], [], [], []
        for level, stride in zip(self.pyramid(images), STRIDES, strict=True):
            axes = [torch.arange(side, device=images.device) + 0.5 for side in level.shape[2:]]
            logits.append(self.classifier(level).flatten(2).mT.float())
            sides.append(self.regressor(level).flatten(2).mT.float().unflatten(2, (4, BINS)))
            points.append(torch.cartesian_prod(*axes).flip(1) * stride)
            strides.append(torch.full_like(points[-1][:, :1], stride))
        return torch.cat(logits, 1), torch.cat(sides, 1), torch.cat(points), torch.cat(strides)


def boxes_of(sides, points, strides):
    bins = sides.softmax(-1) @ torch.arange(BINS, device=sides.device).float()
    reach = ((bins * 0.165).exp() * 3 - 3.5) * strides
    return torch.cat([points - reach[..., :2], points + reach[..., 2:]], -1)


def distribution_focal_loss(sides, boxes, points, strides):
    reach = torch.cat([points - boxes[:, :2], boxes[:, 2:] - points], 1) / strides
    bins = (((reach + 0.5).clamp_min(0) / 3).log1p() / 0.165).clamp_max(BINS - 1)
    wanted = (1 - (bins[..., None] - torch.arange(BINS, device=sides.device)).abs()).relu()
    return -(sides.log_softmax(2) * wanted).sum(2).mean(1)


def area(low, high):
    width, height = (high - low).clamp_min(0).unbind(-1)
    return width * height


def shared_and_union(a, b):
    shared = area(a[..., :2].maximum(b[..., :2]), a[..., 2:].minimum(b[..., 2:]))
    return shared, area(a[..., :2], a[..., 2:]) + area(b[..., :2], b[..., 2:]) - shared + 1e-7


def generalized_iou_loss(a, b):
    shared, union = shared_and_union(a, b)
    hull = area(a[..., :2].minimum(b[..., :2]), a[..., 2:].maximum(b[..., 2:])) + 1e-7
    return 1 - shared / union + (hull - union) / hull


@torch.no_grad()
def assign(logits, boxes, points, truth, labels):
    """Each object's ten best points -> points, their objects, alignment, quality, share."""
    iou = torch.div(*shared_and_union(truth[:, None], boxes))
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
    all_logits, all_sides, points, strides = predictions
    total = 0
    for logits, sides, (truth, labels) in zip(all_logits, all_sides, targets, strict=True):
        boxes = boxes_of(sides, points, strides)
        wanted, weights = torch.zeros_like(logits), logits.new_ones(len(logits))
        if len(truth):
            places, owners, alignment, quality, share = assign(logits, boxes, points, truth, labels)
            wanted[places, labels[owners]], weights[places] = quality, share
            choice = functional.cross_entropy(logits[places], labels[owners], reduction="none")
            overlap = generalized_iou_loss(boxes[places], truth[owners])
            edges = distribution_focal_loss(
                sides[places], truth[owners], points[places], strides[places]
            )
            total += ((choice + 2 * overlap + 0.4 * edges) * alignment * share).sum()
        error = (logits.sigmoid() - wanted).abs()
        entropy = functional.binary_cross_entropy_with_logits(logits, wanted, reduction="none")
        total += (entropy * error * torch.where(wanted > 0, weights[:, None], error)).sum()
    return total / (4 * max(sum(len(truth) for truth, _ in targets), 1))


def losses_of_steps(model, batches, device):
    """Trains on each batch of images and targets in turn, and yields its loss."""
    on_card = device != "cpu"
    model.to(device)
    average = AveragedModel(model, multi_avg_fn=get_ema_multi_avg_fn(0.99))
    optimizer = torch.optim.AdamW(model.parameters(), 1e-4, weight_decay=0.05)
    scaler = torch.amp.GradScaler(enabled=on_card)
    for images, targets in batches:
        with torch.autocast("cuda", enabled=on_card):
            predictions = model((images.to(device, non_blocking=True) - 114.0) / 58)
        loss = loss_of(predictions, [[part.to(device) for part in target] for target in targets])
        optimizer.zero_grad()
        scaler.scale(loss).backward()
        scaler.unscale_(optimizer)
        torch.nn.utils.clip_grad_norm_(model.parameters(), 5)
        scaler.step(optimizer)
        scaler.update()
        average.update_parameters(model)
        yield loss.item()
