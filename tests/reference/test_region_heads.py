"""The heads of Mask R-CNN and Keypoint R-CNN against torchvision's, on the same weights."""

import torch
from comparison import Comparison
from torchvision.models.detection import keypoint_rcnn, mask_rcnn, roi_heads
from torchvision.ops import roi_align

WIDTH, HEIGHT, COUNT = 320, 256, 20


def tower_of(head):
    layers = [one for one in head.modules() if isinstance(one, torch.nn.Conv2d)]
    for layer in layers:
        torch.nn.init.normal_(layer.bias, std=0.05)
    return {
        f"tower.{index}.{name}": tensor
        for index, layer in enumerate(layers)
        for name, tensor in layer.named_parameters()
    }


class RegionHeads(Comparison):
    def setUp(self):
        super().setUp()
        self.enterContext(torch.no_grad())
        starts = torch.rand(COUNT, 2) * 100
        self.boxes = torch.cat([starts, starts + 60 + torch.rand(COUNT, 2) * 90], 1)
        self.labels = torch.randint(3, (COUNT,))
        features = torch.randn(1, 256, HEIGHT // 4, WIDTH // 4)
        self.pooled = roi_align(features, [self.boxes], 14, 1 / 4, 2, aligned=True)
        self.given = {"features": features, "boxes": self.boxes, "labels": self.labels.float()}

    def points_in_boxes(self, shares):
        return self.boxes[:, None, :2] + shares * (self.boxes[:, 2:] - self.boxes[:, :2])[:, None]

    def test_masks(self):
        tower = mask_rcnn.MaskRCNNHeads(256, [256] * 4, 1)
        last = mask_rcnn.MaskRCNNPredictor(256, 256, 3)
        last.mask_fcn_logits.weight.normal_(std=0.1)
        weights = tower_of(tower) | {
            "upsampling.weight": last.conv5_mask.weight.transpose(0, 1),
            "upsampling.bias": last.conv5_mask.bias,
            "weight": last.mask_fcn_logits.weight.flatten(1),
            "bias": last.mask_fcn_logits.bias,
        }
        grid = torch.cartesian_prod(torch.arange(HEIGHT), torch.arange(WIDTH)).flip(1)
        distances = torch.cdist(self.points_in_boxes(0.5)[:, 0], grid.float())
        rings = ((distances > 10) & (distances < 40)).view(COUNT, HEIGHT, WIDTH).float()
        actual = self.ours("regions", self.given | weights | {"masks": rings})

        logits, rows = last(tower(self.pooled)), torch.arange(COUNT)
        self.assert_close("mask logits", actual["logits"], logits[rows, self.labels])
        # Its targets put the centres of pixels at whole numbers, and Headroom's at halves.
        loss = roi_heads.maskrcnn_loss(logits, [self.boxes - 0.5], [rings], [self.labels], [rows])
        self.assert_close("mask loss", actual["mask"], loss)

    def test_keypoints(self):
        tower = keypoint_rcnn.KeypointRCNNHeads(256, [512] * 8)
        last = keypoint_rcnn.KeypointRCNNPredictor(512, 17)
        weights = tower_of(tower) | {
            "predictor.weight": last.kps_score_lowres.weight.transpose(0, 1),
            "predictor.bias": last.kps_score_lowres.bias,
        }
        # Some lie outside their regions, and some are not labelled.
        places = self.points_in_boxes(torch.rand(COUNT, 17, 2) * 1.2 - 0.1)
        points = torch.cat([places, torch.randint(3, (COUNT, 17, 1))], 2)
        actual = self.ours("regions", self.given | weights | {"keypoints": points})

        logits = last(tower(self.pooled))
        self.assert_close("keypoint logits", actual["logits"], logits)
        loss = roi_heads.keypointrcnn_loss(logits, [self.boxes], [points], [torch.arange(COUNT)])
        self.assert_close("keypoint loss", actual["keypoint"], loss)
