"""The backbones against timm, and RoIAlign and suppression against torchvision."""

import timm
import torch
import torchvision
from comparison import Comparison, give_life, normalised, random_images
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file, save_file


def random_boxes(count, width, height):
    """Of all sizes, and some of them over the border."""
    centres = torch.rand(count, 2) * torch.tensor([width, height])
    sizes = 4 * 200 ** torch.rand(count, 1) * (0.5 + torch.rand(count, 2))
    return torch.cat([centres - sizes / 2, centres + sizes / 2], 1)


class Backbones(Comparison):
    def timms(self, name, images):
        reference = timm.create_model(name).eval()
        given = normalised(
            images, reference.pretrained_cfg["mean"], reference.pretrained_cfg["std"]
        )
        try:
            weights = hf_hub_download(f"timm/{name}", "model.safetensors")
            reference.load_state_dict(load_file(weights))
        except OSError:
            print(f"{name} cannot be downloaded, so timm's random weights stand in")
            weights = self.scratch / "random.safetensors"
            save_file(give_life(reference, given).state_dict(), weights)
        return reference, given, weights

    def check(self, model, name, levels):
        images = random_images(2, 256, 320)
        _, given, weights = self.timms(name, images)
        reference = timm.create_model(
            name, features_only=True, pretrained=True, pretrained_cfg_overlay={"file": str(weights)}
        )
        with torch.no_grad():
            expected = reference.eval()(given)[-levels:]
        actual = self.ours("features", {"images": images}, model, weights)
        self.assertEqual(len(actual), levels)
        for level, features in enumerate(expected):
            self.assert_close(f"{name} level {level}", actual[str(level)], features)

    def test_resnet18(self):
        self.check("fcos-resnet18", "resnet18.a1_in1k", 4)

    def test_resnet50(self):
        self.check("faster-rcnn-resnet50", "resnet50.a1_in1k", 4)

    def test_resnet101(self):
        self.check("faster-rcnn-resnet101", "resnet101.a1_in1k", 4)

    def test_mobilenet(self):
        self.check("ssd-mobilenetv1", "mobilenetv1_100.ra4_e3600_r224_in1k", 2)

    def test_darknet(self):
        self.check("yolov3", "darknet53.c2ns_in1k", 3)

    def test_inception_resnet_on_a_padded_image(self):
        images = random_images(2, 256, 320)
        _, given, weights = self.timms("inception_resnet_v2.tf_in1k", images)
        reference = timm.create_model(
            "inception_resnet_v2.tf_in1k",
            features_only=True,
            pretrained=True,
            pretrained_cfg_overlay={"file": str(weights)},
        )
        with torch.no_grad():
            expected = reference.eval()(torch.nn.functional.pad(given, (21, 22, 21, 22)))[1:]
        actual = self.ours(
            "features", {"images": images}, "faster-rcnn-inception-resnet-v2", weights
        )
        for level, (features, first) in enumerate(zip(expected, (3, 1, 0, 0), strict=True)):
            inside = features[..., first : first + (64 >> level), first : first + (80 >> level)]
            self.assert_close(f"Inception-ResNet-v2 level {level}", actual[str(level)], inside)

    def test_vgg_with_its_fully_connected_layers(self):
        images = random_images(2, 224, 224)
        reference, given, weights = self.timms("vgg16.tv_in1k", images)
        with torch.no_grad():
            features = reference.features[:-1](given)
            pooled = reference.features[-1](features)
            hidden = reference.pre_logits(pooled).flatten(1)
        tensors = {"images": images, "pooled": pooled.flatten(1)}
        actual = self.ours("features", tensors, "faster-rcnn-vgg16", weights)
        self.assert_close("vgg16 features", actual["0"], features)
        self.assert_close("vgg16 fc7", actual["hidden"].relu(), hidden)


class Operators(Comparison):
    def test_roi_align(self):
        maps = [torch.randn(8, 160 >> level, 200 >> level) for level in range(4)]
        boxes = random_boxes(400, 800, 640)
        actual = self.ours("pooling", {"boxes": boxes} | {str(n): m for n, m in enumerate(maps)})
        levels = torchvision.ops.poolers.LevelMapper(2, 5)([boxes])
        self.assertEqual(levels.unique().tolist(), [0, 1, 2, 3])
        for side in (7, 14):
            on_each = [
                torchvision.ops.roi_align(m[None], [boxes], side, 1 / (4 << n), 2, aligned=True)
                for n, m in enumerate(maps)
            ]
            expected = torch.stack(on_each)[levels, torch.arange(len(boxes))]
            self.assert_close(f"RoIAlign at {side}", actual[str(side)], expected)

    def test_suppression(self):
        boxes = random_boxes(1500, 200, 200)
        scores = torch.randperm(4500).view(-1, 3) / 4500
        found = self.ours("suppression", {"boxes": boxes, "scores": scores})["found"]
        pairs, labels = boxes.repeat_interleave(3, 0), torch.arange(3).repeat(1500)
        kept = torchvision.ops.batched_nms(pairs, scores.flatten(), labels, 0.5)
        self.assertLess(len(kept), 3000)
        expected = torch.cat([pairs, labels[:, None], scores.view(-1, 1)], 1)[kept]
        self.assert_close(f"{len(kept)} survivors", found, expected)
